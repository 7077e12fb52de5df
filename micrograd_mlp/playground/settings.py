"""Everything that a learner can set. A link and a control both give a setting as text."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Annotated, NamedTuple, Self

from .catalogue import FEATURES, SOURCES
from .presets import PRESETS
from .readers import Choice, Number, Packed, Reader, Several, Switch, quoted

MOST_LAYERS, MOST_UNITS, MOST_WEIGHTS = 8, 64, 6000
MOST_ROWS, MOST_COLUMNS, MOST_CLASSES, MOST_POINTS = 20_000, 64, 10, 2000
MOST_TABLE_BYTES = 1_000_000
FEW_ROWS = 20  # fewer are a truth table or an exercise, so at first none of them is held out

ACTIVATIONS = ("tanh", "relu", "sigmoid", "leaky_relu", "elu", "linear")
OUTPUTS = ("auto", "sigmoid", "softmax", "linear", "tanh", "relu", "step", "sign")
LOSSES = ("auto", "bce", "cross_entropy", "mse", "half_squared", "hinge")
PACES = {"slow": 2, "normal": 30, "fast": 300, "fastest": float("inf")}  # steps a second


class Setting(NamedTuple):
    label: str
    reader: Reader


def _whole(low: int, high: int) -> Number:
    return Number(low, high, whole=True)


_SEED = _whole(0, 2**63)
_COLUMN = _whole(0, MOST_COLUMNS - 1)
_WEIGHTS = Several(Number(), MOST_WEIGHTS)
_POINTS = Several(Several(Number(-100, 100), 3), MOST_POINTS, between=";")


@dataclass(frozen=True)
class Settings:
    """The names are those in a link, as in `#data=spirals&hidden=8,8`."""

    preset: Annotated[str, Setting("Lesson", Choice(("", *PRESETS)))] = ""

    data: Annotated[str, Setting("Data", Choice(SOURCES))] = "circles"
    rows: Annotated[int, Setting("Rows", _whole(MOST_CLASSES, MOST_ROWS))] = 200
    noise: Annotated[float, Setting("Noise", Number(0, 2))] = 0.1
    classes: Annotated[int, Setting("Classes", _whole(2, MOST_CLASSES))] = 2
    held_out: Annotated[float, Setting("Held out", Number(0, 0.9))] = 0.25
    data_seed: Annotated[int, Setting("New points", _SEED)] = 0
    features: Annotated[
        tuple[str, ...], Setting("Inputs", Several(Choice(FEATURES), len(FEATURES)))
    ] = ("x1", "x2")
    points: Annotated[tuple[tuple[float, ...], ...], Setting("Drawn points", _POINTS)] = ()
    table: Annotated[str, Setting("CSV file", Packed(MOST_TABLE_BYTES))] = ""
    columns: Annotated[tuple[int, ...], Setting("Columns", Several(_COLUMN, MOST_COLUMNS))] = ()
    target: Annotated[int, Setting("Predict", _COLUMN)] = 0
    answer: Annotated[str, Setting("It is a", Choice(("class", "number")))] = "class"
    scale: Annotated[bool, Setting("Standardise", Switch())] = False
    balance: Annotated[bool, Setting("Balanced", Switch())] = False

    hidden: Annotated[
        tuple[int, ...], Setting("Hidden layers", Several(_whole(1, MOST_UNITS), MOST_LAYERS))
    ] = (5, 3)
    activation: Annotated[str, Setting("Activation", Choice(ACTIVATIONS))] = "tanh"
    output: Annotated[str, Setting("Output", Choice(OUTPUTS))] = "auto"
    bias: Annotated[bool, Setting("Biases", Switch())] = True
    init: Annotated[str, Setting("Start from", Choice(("auto", "uniform", "zeros")))] = "auto"
    seed: Annotated[int, Setting("New weights", _SEED)] = 0
    start: Annotated[tuple[float, ...], Setting("Starting weights", _WEIGHTS)] = ()
    weights: Annotated[tuple[float, ...], Setting("Editing weights", _WEIGHTS)] = ()

    loss: Annotated[str, Setting("Loss", Choice(LOSSES))] = "auto"
    optimizer: Annotated[str, Setting("Optimizer", Choice(("sgd", "momentum", "adam")))] = "adam"
    lr: Annotated[float, Setting("Learning rate", Number(1e-12, 1e6))] = 0.03
    batch: Annotated[int, Setting("Batch size", _whole(0, MOST_ROWS))] = 0  # 0 is all the rows
    l1: Annotated[float, Setting("L1", Number(0, 100))] = 0.0
    l2: Annotated[float, Setting("L2", Number(0, 100))] = 0.0
    weight_decay: Annotated[float, Setting("Weight decay", Number(0, 100))] = 0.0

    pace: Annotated[str, Setting("Pace", Choice(PACES))] = "normal"
    shows: Annotated[str, Setting("Edges show", Choice(("weights", "gradients")))] = "weights"
    hide: Annotated[tuple[str, ...], Setting("Hidden controls", Several(Reader(), 50))] = ()
    code: Annotated[str, Setting("Python tab", Reader())] = ""

    def with_text(self, name: str, text: str) -> Self:
        """A copy with one setting read from text."""
        if name not in SETTINGS:
            raise ValueError(f"there is no setting called {quoted(name)}")
        try:
            return replace(self, **{name: SETTINGS[name].reader.read(text)})
        except ValueError as error:
            raise ValueError(f"the setting {quoted(name)} {error}") from None

    def text(self, name: str) -> str:
        return SETTINGS[name].reader.write(getattr(self, name))

    def differences(self, other: Settings) -> set[str]:
        """The names of the settings that differ."""
        return {name for name in SETTINGS if getattr(self, name) != getattr(other, name)}


SETTINGS: Mapping[str, Setting] = {
    field.name: field.type.__metadata__[0]  # type: ignore[union-attr]
    for field in fields(Settings)
}


def check_size(weights: int) -> None:
    if weights > MOST_WEIGHTS:
        raise ValueError(
            f"the playground shows up to {MOST_WEIGHTS:,} weights, and that network has "
            f"{weights:,}. Use fewer units, or `fit`, which has room for more"
        )
