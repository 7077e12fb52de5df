"""The architecture: the units and their connections, with no numbers."""

from collections.abc import Hashable, Sequence

from micrograd_mlp.graph.network import Input, NetworkInGraph, Unit, class_name
from micrograd_mlp.graph.text import printable

from ..scene import Box, Caption, Scene
from .network_scene import layer_name

_MOST_IN_A_COLUMN, _BEFORE_THE_GAP = 12, 10


def architecture_scene(network: NetworkInGraph) -> Scene:
    scene = Scene("architecture")
    boxes: dict[Unit | Input, Box] = {}
    feeding = {source for layer in network.layers for some in layer.sources for source in some}

    def add_column(members: Sequence[Unit | Input], column: Hashable, caption: Caption) -> None:
        is_long = len(members) > _MOST_IN_A_COLUMN
        count = f"{len(members):,} units" if is_long else ""
        scene.captions[column] = Caption(
            caption.name, ", ".join(filter(None, (count, caption.detail)))
        )
        for index, member in enumerate(members):
            if is_long and index == _BEFORE_THE_GAP:
                scene.add_box("left out", "…", column=column)
            elif is_long and _BEFORE_THE_GAP < index < len(members) - 1:
                continue
            elif isinstance(member, Input):
                box = boxes[member] = scene.add_box("input", f"x{index + 1}", column=column)
                box.detail = member.name if member.name != box.name else ""
            else:
                role = "neuron" if member in feeding else "result"
                box = boxes[member] = scene.add_box(role, member.name, column=column)
                box.detail = class_name(member.tag)

    for layer in network.layers:
        sources = list(dict.fromkeys(source for some in layer.sources for source in some))
        inputs = [source for source in sources if isinstance(source, Input)]
        if inputs and inputs[0] not in boxes:
            add_column(inputs, (layer, "inputs"), Caption("inputs"))
        activation = printable(layer.tag.activation, 16)
        add_column(layer.units, layer, Caption(layer_name(layer.tag), activation))
        shown = [source for source in sources if source in boxes]
        for source in shown:
            for unit in filter(boxes.__contains__, layer.units):
                scene.add_edge(boxes[source], boxes[unit])
            for unit in filter(boxes.__contains__, source.fed_by if source in inputs else ()):
                scene.add_edge(boxes[unit], boxes[source], indirect=True)
    return scene
