"""The terminal prompt, with the habits of `pdb`."""

import cmd
import inspect
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from ...graph.text import printable
from .steps import Step

if TYPE_CHECKING:
    from .debugger import Condition, Debugger

_SHORT = {
    "s": "step",
    "n": "next",
    "c": "continue",
    "cont": "continue",
    "until": "continue",
    "j": "jump",
    "b": "break",
    "cl": "clear",
    "p": "print",
    "w": "where",
    "l": "list",
    "h": "help",
    "q": "quit",
    "exit": "quit",
}
_MOST_LINES = 40
_COLOURS = {"forward": "1;34", "backward": "1;35", "error": "31", "quiet": "2"}


class Prompt(cmd.Cmd):
    """Each `do_` method is a command, and its docstring is its help."""

    prompt = "(step) "

    def __init__(self, debugger: Debugger) -> None:
        super().__init__()
        self.d = debugger
        self._breakpoints: dict[str, Any] = {}
        self._in_colour = _takes_colour()

    def run(self) -> None:
        """Take commands until `quit`, or the end of the input."""
        d = self.d
        forward = sum(step.phase == "forward" for step in d.steps)
        print(f"Steps: {forward:,} forward to {d.name(d.result)}, {len(d.steps) - forward:,} back.")
        self._say("Press Enter for the next step, or type help.", "quiet")
        self.lastcmd = "step"
        with _names_as_words():
            while True:
                try:
                    return self.cmdloop()
                except KeyboardInterrupt:  # as in pdb, it drops the line and not the session
                    print()

    # Moving

    def do_step(self, count: str) -> None:
        """step [N] | do the next step, or N of them (s)"""
        start = self.d.position
        self.d.jump(min(start + _whole(count or "1"), len(self.d.steps)))
        self._report(self.d.steps[start : self.d.position])

    def do_next(self, over: str) -> None:
        """next [layer] | step over a whole neuron, or a layer, row or node (n)"""
        self._report(self.d.next(over or "neuron"))

    def do_back(self, count: str) -> None:
        """back [N] | undo the last step, or N of them"""
        self.do_jump(str(max(0, self.d.position - _whole(count or "1"))))

    def do_jump(self, position: str) -> None:
        """jump N | go to step N; 0 is the start (j)"""
        self._arrive(self.d.jump(_whole(position)))

    def do_continue(self, place: str) -> None:
        """continue [PLACE] | run to the next breakpoint, to PLACE, or to the end (c)"""
        stop = self.d.run(self._place(place) if place else None)
        self._report([stop] if stop else [])

    def do_break(self, place: str) -> None:
        """break [PLACE] | stop at a name, a step's number, backward or not-finite (b)"""
        if place and place not in self._breakpoints:
            self._breakpoints[place] = self._place(place)
            self.d.breakpoints.append(self._breakpoints[place])
        print(f"Breakpoints: {', '.join(self._breakpoints) or 'none'}")

    def do_watch(self, name: str) -> None:
        """watch NAME | show a Value after every move, and stop where it changes"""
        self.d.watch(_needed(name, "watch"))
        print(self.d.show(name))

    def do_clear(self, _: str) -> None:
        """clear | forget all breakpoints and watches (cl)"""
        self._breakpoints, self.d.breakpoints, self.d.watched = {}, [], []
        print("No breakpoints or watches are left.")

    # Looking

    def do_print(self, names: str) -> None:
        """print [NAME] | a Value's number and gradient so far; alone, every leaf's (p)"""
        self._print_lines([self.d.show(name) for name in self._names(names) or self.d.leaves])

    def do_why(self, name: str) -> None:
        """why NAME | each path from the result to a Value, its product, and their sum"""
        print(self.d.why(_needed(name, "why")))

    def do_where(self, _: str) -> None:
        """where | the present step, and its line of code (w)"""
        self._arrive(self.d.current)

    def do_list(self, _: str) -> None:
        """list | the steps before and after this one (l)"""
        for step in self.d.steps[max(0, self.d.position - 5) : self.d.position + 5]:
            print("->" if step is self.d.current else "  ", self._title(step), step.headline)

    def do_update(self, arguments: str) -> None:
        """update [LR [NAME]] | preview w ← w - lr·grad, and the result that would follow"""
        lr, _, names = arguments.partition(" ")
        try:
            rate = float(lr or 0.1)
        except ValueError:
            raise ValueError("the learning rate comes first, as in: update 0.1 w b") from None
        print(self.d.update(rate, self._names(names) or None))

    def do_draw(self, file: str) -> None:
        """draw [FILE] | save the graph as it stands: .svg, .png, .pdf, or .html for the page"""
        file = file or f"step-{self.d.position}.svg"
        print("Wrote", (self.d if file.endswith(".html") else self.d.draw()).save(file))

    def do_help(self, command: str) -> None:
        """help | this list (h)"""
        wanted = _SHORT.get(command, command)
        names = [wanted] if wanted in self._commands() else self._commands()
        for name in names:
            usage, purpose = str(inspect.getdoc(getattr(self, f"do_{name}"))).split(" | ")
            print(f"  {usage:<20}{purpose}")
        if len(names) > 1:
            print("Enter repeats the last command, and Tab completes commands and names.")

    def do_quit(self, _: str) -> bool:
        """quit | leave (q)"""
        return True

    # What `cmd` asks for

    def precmd(self, line: str) -> str:
        if line == "EOF":
            print()
            return "quit"
        if not sys.stdin.isatty() and "ipykernel" not in sys.modules:
            print(printable(line, limit=200))  # nobody has typed it, so it is not on show
        word, _, rest = line.strip().partition(" ")
        return f"{_SHORT.get(word, word)} {rest}"

    def onecmd(self, line: str) -> bool:
        try:
            return super().onecmd(line)
        except BrokenPipeError:
            raise  # nobody is left to read a message
        except (ValueError, OSError, ImportError) as error:
            self._say(printable(error, limit=1000), "error")
            return False

    def default(self, line: str) -> None:
        if line not in self.d.names:
            raise ValueError(f"{printable(line)!r} is neither a command nor a name: type help")
        self.do_print(line)

    def completenames(self, text: str, *_: Any) -> list[str]:
        return [name for name in self._commands() if name.startswith(text)]

    def completedefault(self, text: str, line: str, *_: Any) -> list[str]:
        word = line.split()[0]
        words = {
            "next": ["neuron", "layer", "row", "node"],
            "break": [*self.d.names, "backward", "not-finite"],
            "continue": [*self.d.names, "backward", "not-finite"],
        }.get(_SHORT.get(word, word), self.d.names)
        return [word for word in words if word.startswith(text)]

    # Helpers

    def _commands(self) -> list[str]:
        return [name[3:] for name in vars(Prompt) if name.startswith("do_")]

    def _names(self, text: str) -> list[str]:
        return [text] if text in self.d.names else text.replace(",", " ").split()

    def _place(self, place: str) -> Condition:
        if place in self.d.names or not place.isdecimal():
            return self.d.condition(place)
        if not 1 <= int(place) <= len(self.d.steps):
            raise ValueError(f"the steps go from 1 to {len(self.d.steps)}, but got {place}")
        return lambda step: step.position == int(place)

    def _arrive(self, step: Step | None) -> None:
        if step is None:
            print("At the start: nothing is computed yet.")
        self._report([step] if step else [])

    def _report(self, steps: Sequence[Step]) -> None:
        """Show the steps just done, or the last few of very many, and then how things stand."""
        shown = steps[-_MOST_LINES // 5 :] if len(steps) > _MOST_LINES else steps
        if len(shown) < len(steps):
            self._say(f"… {len(steps) - len(shown):,} steps, and then:", "quiet")
        for step in shown:
            print(self._title(step), step)
        for value in self.d.watched:
            print("watch:", self.d.show(value))
        if self.d.done:
            self._say("The pass is complete.", "backward")
            self._print_lines(self.d.summary())
            self._say("Try why NAME, update, back or quit.", "quiet")

    def _print_lines(self, lines: list[str]) -> None:
        print(*(f"  {line}" for line in lines[:_MOST_LINES]), sep="\n")
        if len(lines) > _MOST_LINES:
            print(f"  … and {len(lines) - _MOST_LINES:,} more: print them by name")

    def _title(self, step: Step) -> str:
        return self._paint(f"[{step.position}/{len(self.d.steps)} {step.phase}]", step.phase)

    def _paint(self, text: str, kind: str) -> str:
        return f"\x1b[{_COLOURS[kind]}m{text}\x1b[0m" if self._in_colour else text

    def _say(self, text: str, kind: str) -> None:
        print(self._paint(text, kind))


def _takes_colour() -> bool:
    """IDLE's output claims to be a terminal, but has no file descriptor to prove it."""
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return False
    try:
        return os.isatty(sys.stdout.fileno())
    except OSError:
        return False


def _whole(text: str) -> int:
    if not text.isdecimal():
        raise ValueError(f"expected a whole number of steps, but got {printable(text)!r}")
    return int(text)


def _needed(name: str, command: str) -> str:
    if not name:
        raise ValueError(f"name a Value, as in: {command} w")
    return name


@contextmanager
def _names_as_words() -> Iterator[None]:
    """Let Tab complete `x1[0]` and `not-finite`, which readline would split."""
    try:
        import readline
    except ImportError:  # Windows has none
        yield
        return
    delimiters = readline.get_completer_delims()
    readline.set_completer_delims(" ,")
    try:
        yield
    finally:
        readline.set_completer_delims(delimiters)
