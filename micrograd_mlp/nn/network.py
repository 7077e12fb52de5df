"""What `Neuron`, `Layer` and `MLP` have in common: each is a stack of layers of neurons."""

from collections.abc import Iterable, Sequence
from importlib import import_module
from itertools import chain
from typing import TYPE_CHECKING, Any

from ..columns import row_by_name
from ..engine import Value
from ..engine.checks import as_float
from ..engine.functions import Constant, as_sequence
from .activations import Activation
from .initial import Seed, generator
from .module import Module
from .parameter import own_label
from .remembering import is_our_class, recall
from .tags import Place, UnitTag

if TYPE_CHECKING:
    from .neuron import Neuron

type Inputs = Iterable[Value | float] | Value | float


class _Misnomer:
    """A likely name for weights that this kind of network does not use. A subclass may."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, net: object, owner: type) -> Any:
        if net is not None and self.name not in vars(net):
            raise AttributeError(self._advice(net))
        return self if net is None else vars(net)[self.name]

    def __set__(self, net: Module, value: object) -> None:
        if is_our_class(net):
            raise TypeError(self._advice(net))
        vars(net)[self.name] = value

    def _advice(self, net: object) -> str:
        return (
            f"{type(net).__name__} has no {self.name}. The numbers are in neuron.w and neuron.b, "
            "in layer.weights and layer.biases, and for an MLP in each of net.layers"
        )


class Network(Module):
    """A fully connected network, of one neuron or of many layers."""

    if not TYPE_CHECKING:  # so that `neuron.bias = 3` is an error, and not a new attribute
        w, W, weight, weights, b, bias, biases = (_Misnomer() for _ in range(7))

    def grid(self) -> "list[list[Neuron]]":
        """The neurons, layer by layer."""
        raise NotImplementedError

    def tags(self) -> list[list[UnitTag]]:
        """For each neuron of `grid`, its place in this network."""
        raise NotImplementedError

    def named(self, place: Place) -> Place:
        """`place` with this network's names: of its inputs if first, and of its classes if last."""
        if self.input_names is None and self.classes is None:
            return place
        inputs = recall(self, "input_names") if place.number == 1 else None
        classes = recall(self, "classes") if place.number == place.depth else None
        texts = [None if names is None else tuple(map(str, names)) for names in (inputs, classes)]
        return Place(place.number, place.depth, *texts)

    @property
    def nin(self) -> int:
        """How many inputs it takes."""
        return len(self.grid()[0][0].w)

    @property
    def nout(self) -> int:
        """How many outputs it gives."""
        return len(self.grid()[-1])

    @property
    def output(self) -> Activation:
        """The activation of the last layer."""
        return self.grid()[-1][0].activation

    def is_standard(self) -> bool:
        """Whether its weights and activations describe it in full, with no code of a user's own."""
        raise NotImplementedError

    def parameters(self) -> list[Value]:
        """Neuron by neuron, the weights and then the bias. A shared one is listed once."""
        if not self.holds_only_weights():
            return super().parameters()
        held = dict.fromkeys(chain(*[n.wiring().values for layer in self.grid() for n in layer]))
        return [p for p in held if p.op is None and type(p) is not Constant]

    def holds_only_weights(self) -> bool:
        """Whether no search is needed: it has no attribute or function of a user's own."""
        raise NotImplementedError

    def _names(self) -> dict[Value, str]:
        """Its own parameters go by their place in this network, unless they have been labelled."""
        if not all(hasattr(neuron, "tag") for neuron in chain(*self.grid())):
            return super()._names()  # a user has put in neurons of their own making
        places: dict[Value, str] = {}
        for neuron, tag in zip(chain(*self.grid()), chain(*self.tags()), strict=True):
            names = tag.parameter_names(len(neuron.w))
            for p, name in zip(neuron.wiring().values, names, strict=True):
                places.setdefault(p, own_label(p) or name)
        is_all = all(p in places for p in self.parameters())
        return places if is_all else {**super()._names(), **places}

    def reset(self, seed: Seed = None) -> None:
        """Give the same parameters fresh starting numbers, by the `init` they were made with."""
        rng, trainable = generator(seed), set(self.parameters())
        for neuron in chain(*self.grid()):
            neuron.redraw(rng, trainable)

    def is_as_drawn(self) -> bool:
        """Whether every weight is still exactly as the constructor or `reset` drew it."""
        return all(neuron.is_as_drawn() for neuron in chain(*self.grid()))

    def summary(self) -> str:
        """A table of the layers."""
        if not self.is_standard():
            return super().summary()
        rows = [("layer", "inputs", "units", "activation", "parameters")]
        for number, layer in enumerate(self.grid(), 1):
            count = len({p for neuron in layer for p in neuron.parameters()})
            shape = str(len(layer[0].w)), str(len(layer))
            rows.append((str(number), *shape, str(layer[0].activation), f"{count:,}"))
        rows.append(("total", "", "", "", f"{len(self.parameters()):,}"))
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join(
            [repr(self), *("  ".join(map(str.rjust, row, widths, strict=False)) for row in rows)]
        )

    def __repr__(self) -> str:
        if not self.is_standard():
            return f"<{self.summary()}>"
        grid = self.grid()
        shape = "-".join(map(str, [self.nin, *map(len, grid)]))
        activations = ", ".join(str(layer[0].activation) for layer in grid)
        return f"<{type(self).__name__} {shape}: {activations}>"

    def _repr_svg_(self) -> Any:
        return self._picture().svg if self.is_standard() else None

    def _repr_mimebundle_(self, **options: object) -> Any:
        return self._picture()._repr_mimebundle_(**options) if self.is_standard() else None

    def _picture(self) -> Any:
        return import_module("micrograd_mlp.viz").draw(self)


def as_inputs(x: Any, expected: int, names: Sequence[str] | None = None) -> tuple[Value, ...]:
    """One sample as Values."""
    inputs = x if type(x) is list else _as_sample(x, expected, names)
    if len(inputs) != expected:
        raise ValueError(f"expected {expected} input(s), one per weight, but got {len(inputs)}")
    return tuple([v if isinstance(v, Value) else Value(as_float(v, "an input")) for v in inputs])


def _as_sample(x: Any, expected: int, names: Sequence[str] | None) -> Sequence[Any]:
    """A lone Value counts as one input: a layer one wide gives just that."""
    if isinstance(x, (Value, float, int)) or getattr(x, "ndim", None) == 0:
        return [x]
    if getattr(x, "ndim", 1) > 1:
        raise ValueError(
            f"a network takes one sample of {expected} inputs, but got shape {tuple(x.shape)}: "
            "for many rows, use predict(net, X)"
        )
    if names and hasattr(x, "keys"):
        return row_by_name(x, names, "the sample")
    return as_sequence(x, "a network's input")


def one_or_many(outputs: list[Value]) -> Any:
    """A Value for one output, and the list for several."""
    return outputs[0] if len(outputs) == 1 else outputs
