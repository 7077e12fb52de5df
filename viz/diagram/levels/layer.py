"""The layer level: one box for each layer, with how large its numbers and gradients are."""

from collections import Counter
from collections.abc import Sequence

from micrograd_mlp.graph.network import Input, LayerInGraph
from micrograd_mlp.graph.text import printable

from ..scene import Place, Row
from .network_scene import NetworkScene
from .numerals import trouble_with


class LayerLevel(NetworkScene):
    level = "layer"

    def add_layer(self, layer: LayerInGraph) -> None:
        sources = [source for sources in layer.sources for source in sources]
        inputs = [s for s in sources if isinstance(s, Input) and s not in self.boxes]
        if inputs:
            self._add_inputs(inputs)

        tag, units, numbers = layer.tag, layer.units, self.numbers
        role = "result" if any(map(self.is_result, units)) else "layer"
        activation = printable(tag.activation) if layer.is_activated else "sums"
        box = self.scene.add_box(role, f"layer {tag.number}: {activation}")
        self.boxes.update(dict.fromkeys(units, box))
        self.connect(sources, box, indirect=False)

        weights = [weight for unit in units for weight in unit.parameters[:-1]]
        sums = [z for unit in units for z in unit.sums]
        outputs = [a for unit in units for a in unit.outputs]
        sizes = {"w": _mean_size([was for unit in units for was in unit.were[:-1]])}
        if sums:
            sizes["a" if outputs else "z"] = _mean_size(outputs or [z.out for z in sums])
        grads = {
            "w": _mean_gradient([self.grad(w, u.sums) for u in units for w in u.parameters[:-1]])
        }
        if sums:
            grads["z"] = _mean_gradient(list(map(self.grad, sums)))

        box.rows = [Row(f"{len(layer.sources):,} → {tag.width if sums else len(units):,}")]
        is_given = {"w": all(weight.op is None for weight in weights)}
        box.rows += [
            Row(f"|{of}|", numbers.value(x, computed=not is_given.get(of)))
            for of, x in sizes.items()
        ]
        if numbers.grads:
            box.rows += [Row(f"|∇{of}|", grad=numbers.grad(x)) for of, x in grads.items()]
        troubles = Counter(
            trouble_with(tag.activation.kind, [z.out for z in unit.sums])
            for unit in units
            if unit.outputs
        )
        trouble = "".join(f"{count:,} {kind}" for kind, count in troubles.items() if kind)
        biases = [unit.were[-1] for unit in units]
        box.flag = numbers.flag([*sizes.values(), *biases], grads.values(), trouble)

        members = [f.activated for u in units for f in u.firings if f.activated is not None]
        members += [*sums, *weights, *(unit.parameters[-1] for unit in units)]
        self.scene.places.update(dict.fromkeys(members, Place(box.handle)))
        if layer is self.network.layers[0]:
            self.scene.omits = "the weights"
            self.scene.notes.append(
                "Each number is a mean size in its layer: of the weights w, the weighted sums z "
                "or the activations a."
            )

    def _add_inputs(self, inputs: list[Input]) -> None:
        values = [value for entering in inputs for value in entering.values]
        computed = any(value.op is not None for value in values)
        name = f"{len(inputs):,} input{'s' * (len(inputs) > 1)}"
        box = self.scene.add_box("operation" if computed else "input", name)
        if values:
            size = _mean_size([was for entering in inputs for was in entering.were])
            box.rows = [Row("|x|", self.numbers.value(size, computed))]
            box.flag = self.numbers.flag([size], [])
        self.boxes.update(dict.fromkeys(inputs, box))
        self.scene.places.update(dict.fromkeys(values, Place(box.handle)))
        self.connect([unit for entering in inputs for unit in entering.fed_by], box, indirect=True)


def _mean_gradient(gradients: Sequence[float | None]) -> float | None:
    """Not known until all of them are."""
    known = [gradient for gradient in gradients if gradient is not None]
    return _mean_size(known) if len(known) == len(gradients) else None


def _mean_size(numbers: Sequence[float]) -> float:
    return sum(map(abs, numbers)) / len(numbers)
