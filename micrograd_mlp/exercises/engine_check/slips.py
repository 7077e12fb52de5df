"""The usual mistakes in an engine. Each hint points the way, and leaves the code to the student."""

from enum import StrEnum


class Slip(StrEnum):
    CRASH = "crash"
    VALUE = "value"
    CHANGES_OPERAND = "changes-operand"
    REFLECTED = "reflected"
    FIRST_GRADIENT = "first-gradient"
    NO_START = "no-start"
    DERIVATIVE = "derivative"
    NOTHING_PASSED = "nothing-passed"
    UPSTREAM = "upstream"
    OVERWRITES = "overwrites"
    SAME_OPERAND = "same-operand"
    UNLINKED = "unlinked"
    STOPS_SHORT = "stops-short"
    EQUAL_NUMBERS = "equal-numbers"
    ORDER = "order"


HINTS = {
    Slip.CRASH: "",
    Slip.VALUE: "{method} computes the wrong number, before any gradient is involved.",
    Slip.CHANGES_OPERAND: "{method} changes its operand. It should leave that as it was, and "
    "give a new Value.",
    Slip.REFLECTED: "the reflected operator {method} has its operands the wrong way round. "
    "Python calls it for {form}, and self is then the one on the right.",
    Slip.FIRST_GRADIENT: "a new Value starts with some gradient already. Shares are added to "
    ".grad, so where must it start?",
    Slip.NO_START: "no gradient reaches anything. backward() must first give the result its own "
    "gradient (how much does y move when y moves?), and then have each Value pass it on.",
    Slip.DERIVATIVE: "the local derivative in {method} is wrong. If {name} grows a little, how "
    "much does {form} move?",
    Slip.NOTHING_PASSED: "{method} passes no gradient to {name}. Does its local derivative leave "
    "that out? Or is the rule written, but never attached to the result?",
    Slip.UPSTREAM: "{method} forgets the upstream gradient, or misuses it. By the chain rule, its "
    "local slope is multiplied by the gradient that has arrived at its result.",
    Slip.OVERWRITES: "= for += in {method}. A Value that is used twice gets a share of gradient "
    "from each use, and here one share replaces the other.",
    Slip.SAME_OPERAND: "{method} goes wrong when both operands are the same Value, which must get "
    "both shares. A set or a dict of operands holds it only once.",
    Slip.UNLINKED: "the gradient does not travel on beyond {method}. Does its result remember "
    "every operand, so that backward() can find them?",
    Slip.STOPS_SHORT: "backward() does not carry the gradient all the way. It must reach every "
    "Value, through the operands that each remembers, in reverse topological order: the result "
    "first, and the leaves last.",
    Slip.EQUAL_NUMBERS: "backward() takes two Values for one when they hold the same number. It "
    "should remember which Values it has seen, and not which numbers.",
    Slip.ORDER: "no topological order. A Value must pass its gradient on exactly once, and only "
    "after every Value that uses it has done so.",
}
