"""Gives each card its position. Within this file, a point is (along the flow, across it)."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ...style import Canvas, text_width
from ..marks import Point
from ..scene import Box, Edge, Group, Row, Scene
from .cards import NABLA, Card
from .columns import Block, Link, arrange

_MOST_LABELLED, _WIDEST_LABELLED = 4, 8  # weights into a neuron, and neurons in its layer
_FRAME, _FRAME_TITLE = 11, 22
_STEP, _BESIDE, _BETWEEN_TERMS = 24, 16, 18


class Arrangement(NamedTuple):
    """One way to lay out a scene."""

    direction: str
    weights: str = "hover"
    """Where their numbers are: on the "edges", in the neurons' "cards", or only in the "hover"."""
    one_row: bool = False
    """Whether a Value's number and gradient share a row, which makes a picture less tall."""

    def suits(self, scene: Scene) -> bool:
        """False if there are too many edges to write on."""
        fan_in = Counter(edge.target for edge in scene.edges if edge.row)
        widths = Counter(box.column for box in fan_in)
        return self.weights != "edges" or (
            max(fan_in.values()) <= _MOST_LABELLED and max(widths.values()) <= _WIDEST_LABELLED
        )


class Placement:
    """Where everything in a scene goes. Its gaps shrink to suit the first canvas that they can."""

    def __init__(self, scene: Scene, arrangement: Arrangement, canvases: Sequence[Canvas]) -> None:
        self.scene, self.arrangement, self.direction = scene, arrangement, arrangement.direction
        self.row_height = canvases[0].row_height
        self.block: dict[Box, Block] = {}
        self.label_size: dict[Box, Point] = {}
        self.side_entrance: dict[Box, Point] = {}
        """For a sum whose bias comes from outside its group, the way past the products."""
        self._offset: dict[Box, Point] = {}

        beside = set(scene.beside.values())
        self.edges_into: dict[Box, list[Edge]] = defaultdict(list)
        for edge in scene.edges:
            if edge.source not in beside:
                self.edges_into[edge.target].append(edge)
        self.columns = scene.columns()
        self.cards = {box: Card(box, self._rows(box), self.row_height) for box in scene.boxes}

        self._even_out_columns()
        for group in scene.groups:
            self._open(group)
        for box in scene.boxes:
            if box not in self.block and box not in beside:
                self._stand_alone(box)
        self._spread_inputs()

        self.links = {
            edge: self._link(edge)
            for edge in scene.edges
            if self.block[edge.source] is not self.block[edge.target]
        }
        blocks = list(dict.fromkeys(self.block[box] for box in scene.boxes))
        hops = arrange(blocks, list(self.links.values()))
        self.spans = self._space(blocks, hops, canvases)
        """Where each column starts and ends."""
        breadth = max(b.across + b.breadth for b in (*blocks, *(hop.target for hop in hops)))
        self.width, self.height = self.turn((self.spans[-1][1], breadth))
        for box, card in self.cards.items():
            card.x, card.y = self.turn(self.corner(box))
        self.row_of_weight = {
            edge: card.middle_of_row(index)
            for box, card in self.cards.items()
            for index, edge in enumerate(self.edges_into.get(box, ()), bool(box.detail))
            if edge.row and arrangement[:2] == ("LR", "cards")
        }
        """Where an edge meets the row that has its weight."""

    def turn(self, point: Point) -> Point:
        """(along, across) as (x, y), and back."""
        return point if self.direction == "LR" else (point[1], point[0])

    def size(self, box: Box) -> Point:
        return self.turn((self.cards[box].width, self.cards[box].height))

    def start(self, block: Block) -> Point:
        return (sum(self.spans[block.rank]) - block.length) / 2, block.across

    def corner(self, box: Box) -> Point:
        along, across = self.start(self.block[box])
        return along + self._offset[box][0], across + self._offset[box][1]

    def _rows(self, box: Box) -> list[Row]:
        rows = [Row(box.detail)] if box.detail else []
        if self.arrangement.weights == "cards":
            weights = [edge.row for edge in self.edges_into.get(box, ()) if edge.row]
            rows += [row if row.is_named else row._replace(label=row.symbol) for row in weights]
        match box.rows:
            case [Row("", value, None), Row("", None, grad), *others] if self.arrangement.one_row:
                return [*rows, Row("", value, grad), *others]
        return rows + box.rows

    def _stand_alone(self, box: Box) -> None:
        rows = [edge.row for edge in self.edges_into[box] if edge.row]
        run = 0.0
        if rows and self.arrangement.weights == "edges":
            widest = max(map(_label_width, rows))
            height = (1 + any(row.grad for row in rows)) * self.row_height + 16
            run, pitch = self.label_size[box] = self.turn((widest + 18, height))
            card = self.cards[box]  # it grows, so that each labelled edge meets it
            if self.direction == "LR":
                card.height = max(card.height, pitch * len(rows))
            else:
                card.width = max(card.width, pitch * len(rows))
        length, breadth = self.size(box)
        self.block[box] = Block(run + length, breadth, box.column)
        self._offset[box] = run, 0
        if leaf := self.scene.beside.get(box):
            block = self.block[leaf] = self.block[box]
            block.length = max(length, self.size(leaf)[0])
            block.breadth += _BESIDE + self.size(leaf)[1]
            for member, across in ((box, 0), (leaf, breadth + _BESIDE)):
                self._offset[member] = (block.length - self.size(member)[0]) / 2, across

    def _open(self, group: Group) -> None:
        """Products in a column, each with its weight beside it; then the sum; then the output."""
        centres: dict[Box, Point] = {}

        def put(box: Box, along: float, across: float, leaf_first: bool) -> None:
            centres[box] = along, across
            if leaf := self.scene.beside.get(box):
                apart = (self.size(box)[1] + self.size(leaf)[1]) / 2 + _BESIDE
                centres[leaf] = along, across - apart if leaf_first else across + apart

        def extent(axis: int) -> Point:
            halves = [(centres[box][axis], self.size(box)[axis] / 2) for box in centres]
            return min(at - half for at, half in halves), max(at + half for at, half in halves)

        edge = 0.0
        for index, product in enumerate(group.products):
            leaf_first = index < len(group.products) / 2
            leaf = self.scene.beside.get(product)
            leaf_room = self.size(leaf)[1] + _BESIDE if leaf else 0
            breadth = self.size(product)[1]
            put(product, 0, edge + leaf_room * leaf_first + breadth / 2, leaf_first)
            edge += leaf_room + breadth + _BETWEEN_TERMS
        past_products = extent(0)[1]
        middle = (centres[group.products[0]][1] + centres[group.products[-1]][1]) / 2
        for box in filter(None, (group.total, group.output)):
            length = max(self.size(b)[0] for b in (box, self.scene.beside.get(box, box)))
            step = _STEP + (min(7 * len(group.products) - 14, 80) if box is group.total else 0)
            put(box, extent(0)[1] + max(step, _STEP) + length / 2, middle, leaf_first=False)

        (near, far), (low, high) = extent(0), extent(1)
        has_entrance = any(e.source not in group.products for e in self.edges_into[group.total])
        high = max(high, edge) if has_entrance else high
        before, above = self.turn((_FRAME, _FRAME_TITLE + 6))
        block = Block(far - near + before + _FRAME, high - low + above + _FRAME, group.column)
        for box, (along, across) in centres.items():
            length, breadth = self.size(box)
            self.block[box] = block
            self._offset[box] = (
                along - length / 2 - near + before,
                across - breadth / 2 - low + above,
            )
        if has_entrance:
            self.side_entrance[group.total] = past_products - near + before, edge - 5 - low + above

    def _link(self, edge: Edge) -> Link:
        leaves, enters = (
            self._offset[b][1] + self.size(b)[1] / 2 for b in (edge.source, edge.target)
        )
        if edge.target in self.side_entrance:
            enters = self.side_entrance[edge.target][1]
        return Link(self.block[edge.source], leaves, self.block[edge.target], enters)

    def _space(
        self, blocks: list[Block], hops: list[Link], canvases: Sequence[Canvas]
    ) -> list[Point]:
        """Leave more room where links have far to bend, or are many, as far as the page allows."""
        lengths = [0.0] * (max(block.rank for block in blocks) + 1)
        for block in blocks:
            lengths[block.rank] = max(lengths[block.rank], block.length)
        extras = [0.0] * (len(lengths) - 1)
        for hop in hops:
            extras[hop.source.rank] = max(extras[hop.source.rank], self._extra_gap(hop.bend))
        share = 1.0
        if self.direction == "LR" and any(extras):
            least = sum(lengths) + _STEP * len(extras)
            shares = [(canvas.graph_width - least) / sum(extras) for canvas in canvases]
            ample = 0.3 if self.arrangement.weights == "cards" else 0.15  # many edges cross there
            possible = shares[-1] if shares[-1] > 0.15 else 0.6
            share = min(1.0, next((share for share in shares if share > ample), possible))
        spans = [(0.0, lengths[0])]
        for length, extra in zip(lengths[1:], extras, strict=True):
            start = spans[-1][1] + _STEP + share * extra
            spans.append((start, start + length))
        return spans

    def _extra_gap(self, bend: float) -> float:
        if self.scene.level == "neuron":
            return min(bend * 0.6, 200 if self.direction == "LR" else 80)
        return min(bend * 0.3, 90) if self.direction == "LR" else min(bend * 0.05, 14)

    def _even_out_columns(self) -> None:
        """Make the neurons of a layer equally wide."""
        for boxes in self.columns.values():
            widest = max(self.cards[box].width for box in boxes)
            for box in boxes:
                self.cards[box].width = widest

    def _spread_inputs(self) -> None:
        """Spread a network's inputs over the breadth of its first layer, so the edges fan out."""
        roles = ("input", "operation")  # an input may have been computed
        for boxes in self.columns.values():
            inputs = [e.source for e in self.edges_into[boxes[0]] if e.source.role in roles]
            for box in inputs:
                share = sum(self.block[neuron].breadth for neuron in boxes) / len(inputs)
                if share > self.block[box].breadth:
                    self._offset[box] = 0, (share - self.size(box)[1]) / 2
                    self.block[box].breadth = share


def _label_width(row: Row) -> float:
    value = text_width(f"{row.label} = ") + (row.value.room if row.value else 0)
    return max(value, text_width(NABLA) + (row.grad.room if row.grad else 0))
