"""What the box of a loss says beside its number: its name, the prediction and the target."""

from itertools import batched

from micrograd_mlp.graph.loss import LossInGraph
from micrograd_mlp.graph.text import printable

from ..scene import Box, Row, Scene, place_of
from .numerals import Numbers

_MOST_OUTPUTS, _TARGETS_IN_A_ROW = 10, 4


def add_loss_rows(scene: Scene, box: Box, loss: LossInGraph, numbers: Numbers) -> None:
    """Put them after the box's own rows, and the loss's formula in the notes."""
    count, is_class = len(loss.outputs), loss.name == "cross_entropy"
    classes = [printable(name, 20) for name in loss.classes or ()]
    if is_class:
        classes = classes if len(classes) == count else list(map(str, range(count)))
        labels = [f"p({name})" for name in classes]
    else:
        labels = ["prediction"] if count == 1 else [f"prediction {n + 1}" for n in range(count)]

    index = int(loss.targets[0]) if is_class else 0
    rows = [Row(loss.title)]
    for shown in range(count) if count <= _MOST_OUTPUTS else [index] * is_class:
        output = loss.outputs[shown]
        rows.append(Row(labels[shown], numbers.value(loss.predictions[shown], bool(output.op))))
        scene.places.setdefault(output, place_of(box, rows[-1]))

    if is_class:
        name = classes[index]
        rows.append(Row(f"target: class {name}" if name == str(index) else f"target: {name}"))
    elif count == 1:
        rows.append(Row("target", numbers.value(loss.targets[0], loss.has_computed_targets)))
        if len(classes) == 2 and classes != ["0", "1"] and loss.targets[0] in (-1, 0, 1):
            rows.append(Row(f"which is {classes[loss.targets[0] == 1]}"))
    elif count <= _MOST_OUTPUTS:
        texts = [numbers.value(t, loss.has_computed_targets).text for t in loss.targets]
        lines = [", ".join(some) for some in batched(texts, _TARGETS_IN_A_ROW, strict=False)]
        rows += map(Row, [f"targets: {lines[0]}", *lines[1:]])
    elif scene.level != "scalar":
        scene.omits = "the targets"
    box.rows += rows
    if loss.definition not in scene.notes:
        scene.notes.append(loss.definition)
