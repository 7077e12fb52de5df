"""A short, unique name for each Value of a graph, so that nobody has to type labels."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..engine import Value
from ..engine.checks import users_frame
from ..engine.functions import Constant
from ..nn.module import made_unique
from ..nn.parameter import Parameter, own_label
from .network import input_name
from .structure import LayerPass
from .text import printable

_LONGEST_LIST_SEARCHED = 1000


def caller_variables(kind: type = Value) -> dict[Value, str]:
    """The names under which the code that called this library holds Values."""
    _, frame = users_frame()
    scopes = () if frame is None else (frame.f_globals, frame.f_locals)
    return {v: name for scope in scopes for v, name in variables_in(scope, kind).items()}


def variables_in(scope: Mapping[str, Any], kind: type = Value) -> dict[Value, str]:
    """Each Value in a scope, by its first name there: `w`, or failing that `ws[0]`.

    Parameters are left out: they have better names than the `p` of a loop.
    """
    direct: dict[Value, str] = {}
    listed: dict[Value, str] = {}
    for name, held in list(scope.items()):
        if not str(name).isidentifier() or name.startswith(("_", "Out")):  # notebooks keep `_3`
            continue
        if issubclass(type(held), kind):
            direct.setdefault(held, name)
        elif type(held) in (list, tuple) and len(held) <= _LONGEST_LIST_SEARCHED:
            for index, item in enumerate(held):
                if issubclass(type(item), kind):
                    listed.setdefault(item, f"{name}[{index}]")
    return {v: name for v, name in (listed | direct).items() if not isinstance(v, Parameter)}


def name_values(
    nodes: Sequence[Value], passes: Sequence[LayerPass], variables: Mapping[Value, str]
) -> dict[Value, str]:
    """Name the computed `nodes` and their operands, but not constants, which go by their number.

    A label comes first, then a variable's name, then a place in a network (`x1`, `h1.z`, `h1`;
    over a batch `h1[3]`), and for all else `v1`, `v2`, ….
    """
    places, weights = dict(_places(passes)), _parameter_names(passes)
    holders = Counter(variables.values()) if places else Counter()
    named: dict[Value, str] = {}
    nameless = []
    for value in dict.fromkeys(v for node in nodes for v in (*node.operands, node)):
        if isinstance(value, (float, Constant)):
            continue
        variable = variables.get(value, "")
        if value in places and (variable.endswith("]") or holders[variable] > 1):
            variable = ""  # `h2` says more than `hs[1]`, or than the `h` of a loop
        if (
            name := own_label(value)
            or variable
            or weights.get(value)
            or value.label
            or places.get(value)
        ):
            named[value] = printable(name)
        else:
            nameless.append(value)

    # Where names clash, parameters keep theirs, so that they match `named_parameters`.
    owners = sorted(named, key=lambda value: (not isinstance(value, Parameter), not value.label))
    names = dict(zip(owners, made_unique(named[value] for value in owners), strict=True))
    taken = set(names.values())
    free = (f"v{n}" for n in range(1, len(nameless) + len(taken) + 1) if f"v{n}" not in taken)
    names.update(zip(nameless, free, strict=False))
    return names


def _parameter_names(passes: Sequence[LayerPass]) -> dict[Value, str]:
    """By the first place of each in this graph, which may not be where its layer first stood."""
    names: dict[Value, str] = {}
    for unit, z in {f.unit: f.z for one in passes for f in one.firings}.items():
        for parameter, name in zip(z.parameters, unit.parameter_names(len(z.xs)), strict=True):
            if isinstance(parameter, Parameter):
                names.setdefault(parameter, name)
    return names


def _places(passes: Sequence[LayerPass]) -> Iterator[tuple[Value, str]]:
    total = Counter(one.layer for one in passes)
    so_far: Counter[Any] = Counter()
    for one in passes:
        row = f"[{so_far[one.layer]}]" if total[one.layer] > 1 else ""
        so_far[one.layer] += 1
        for number, x in enumerate(one.inputs, 1):
            if x.op is None:
                yield x, input_name(one.layer, number) + row
        for firing in one.firings:
            yield firing.z, firing.unit.name_of("z") + row
            if firing.output is not None:
                yield firing.output, firing.unit.name + row
