"""Has Graphviz's `dot` place blocks in columns, so that links run forward and seldom cross.

It asks twice: for each block's column, and then, with a lane wherever links pass through a column,
for the order and the positions. `dot` sees only sizes and no text, so no font can move anything.
This file speaks of *along* the flow and *across* it, so it serves both directions of a picture.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from .run_graphviz import run_dot

MAX_LANES = 100_000
_BLOCK_GAP, _LANE_GAP = 24, 12
_POINTS = 4  # to a px, since dot places things on whole points
_WIDEST_CELL = 60_000  # Graphviz keeps the width of a table's cell in 16 bits


@dataclass(eq=False)
class Block:
    """A rectangle to place. One of no size is a lane, by which links pass through a column."""

    length: float = 0
    breadth: float = 0
    peers: Hashable = None
    """Blocks with the same peers stand together in one column, and keep their order."""
    rank: int = 0
    across: float = 0


@dataclass(eq=False)
class Link:
    """Joins a point on one block's far side to a point on another's near side."""

    source: Block
    source_at: float
    target: Block
    target_at: float
    lanes: Sequence[Block] = ()

    @property
    def bend(self) -> float:
        """How far across it goes."""
        return abs(self.source.across + self.source_at - self.target.across - self.target_at)


def arrange(blocks: Sequence[Block], links: Sequence[Link]) -> list[Link]:
    """Give each block its `rank` and `across`, and each link its `lanes`.

    Returns the links cut into hops, each from one column to the next.
    """
    _stack_leaves(links)
    nodes = _nodes(blocks)
    _rank(nodes, links)
    hops = list(_hops(links))
    nodes |= _nodes([hop.target for hop in hops if hop.target not in nodes])
    _position(nodes, hops)
    return hops


def _stack_leaves(links: Sequence[Link]) -> None:
    """Make peers of leaves that feed one block and nothing else, so that it is centred on them."""
    sources, targets = defaultdict(set), defaultdict(set)
    for link in links:
        sources[link.target].add(link.source)
        targets[link.source].add(link.target)
    for target, operands in sources.items():
        if all(b.peers is None and b not in sources and len(targets[b]) == 1 for b in operands):
            for leaf in operands:
                leaf.peers = "leaves of", target


class _Node:
    """One node for dot: a block, a lane, or a stack of peers. Its width is in dot's points."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self.rank, self.is_lane = blocks[0].rank, not blocks[0].breadth
        margin = 0 if self.is_lane else (_BLOCK_GAP - _LANE_GAP) / 2
        starts = list(accumulate((block.breadth + _BLOCK_GAP for block in blocks), initial=margin))
        self.offsets = dict(zip(blocks, starts, strict=False))
        self.width = _in_points(starts[-1] - _BLOCK_GAP + margin)
        self._ports: set[int] = set()

    def port(self, points: Sequence[tuple[Block, float]]) -> str:
        """Add a port in the middle of these points. Returns what follows the node's name."""
        if self.is_lane:
            return ""
        at = _in_points(sum(self.offsets[block] + at for block, at in points) / len(points))
        self._ports.add(at)
        return f":p{at}"

    def shape(self) -> str:
        """A row of empty cells, since only a cell can put a port at a chosen point of a node."""
        if self.is_lane:
            return ""
        row, reached = "", 0
        for at in sorted(self._ports):
            row += _spacer(at - 1 - reached) + f'<td width="2" port="p{at}"></td>'
            reached = at + 1
        row += _spacer(self.width - reached)
        return f'[label=<<table border="0" cellspacing="0" cellpadding="0"><tr>{row}</tr></table>>]'


def _in_points(px: float) -> int:
    """An even number, so that the middle is a whole point too."""
    return 2 * round(px * _POINTS / 2)


def _spacer(width: int) -> str:
    parts = (min(_WIDEST_CELL, width - start) for start in range(0, width, _WIDEST_CELL))
    return "".join(f'<td width="{part}"></td>' for part in parts)


def _nodes(blocks: Sequence[Block]) -> dict[Block, _Node]:
    stacks = defaultdict(list)
    for block in blocks:
        stacks[block if block.peers is None else block.peers].append(block)
    return {block: node for node in map(_Node, stacks.values()) for block in node.offsets}


def _rank(nodes: dict[Block, _Node], links: Sequence[Link]) -> None:
    """Only the edges to `end` pull, so each block stands as late as it can: just before its use."""
    names = {node: f"n{i}" for i, node in enumerate(dict.fromkeys(nodes.values()))}
    pairs = dict.fromkeys((nodes[link.source], nodes[link.target]) for link in links)
    statements = [
        'phase=1 node [shape=none label=""]',
        *(f"{names[source]} -> {names[target]} [weight=0]" for source, target in pairs),
        *(f"{name} -> end" for name in names.values()),
    ]
    ranks = run_dot(statements, "rank")
    for block, node in nodes.items():
        block.rank = node.rank = int(ranks[names[node]])


def _hops(links: Sequence[Link]) -> Iterator[Link]:
    """Long links from one point share their lanes, and so run as one line until they part."""
    trunks: dict[tuple[Block, float], list[Block]] = defaultdict(list)
    lanes = 0
    for link in links:
        trunk = trunks[link.source, link.source_at]
        skipped = link.target.rank - link.source.rank - 1
        while len(trunk) < skipped:
            before, at = (trunk[-1], 0.0) if trunk else (link.source, link.source_at)
            trunk.append(Block(rank=before.rank + 1))
            yield Link(before, at, trunk[-1], 0)
            if (lanes := lanes + 1) > MAX_LANES:
                raise ValueError(
                    f"the long edges of this picture would pass more than {MAX_LANES:,} columns "
                    'in all, which is the limit: use level="auto", or around= for one part'
                )
        link.lanes = trunk[:skipped]
        before, at = (link.lanes[-1], 0.0) if skipped else (link.source, link.source_at)
        yield Link(before, at, link.target, link.target_at)


def _position(nodes: dict[Block, _Node], hops: Sequence[Link]) -> None:
    """Edges go in backwards: dot then starts from the results, with operands in their order."""
    order = dict.fromkeys([*(nodes[hop.source] for hop in hops), *nodes.values()])
    names = {node: f"n{i}" for i, node in enumerate(order)}
    # All the hops between two nodes pull as one, from their middle, which centres layer on layer.
    bundles = defaultdict(list)
    for hop in hops:
        bundles[nodes[hop.source], nodes[hop.target]].append(hop)
    edges = [
        f"{names[target]}{target.port([(hop.target, hop.target_at) for hop in bundle])} -> "
        f"{names[source]}{source.port([(hop.source, hop.source_at) for hop in bundle])} "
        f"[weight={weight}]"
        for ((source, target), bundle), weight in zip(
            bundles.items(), _weights(bundles), strict=True
        )
    ]
    # Fixing the order of the last join's operands keeps dot from turning the picture upside down.
    joins = [node for node, count in Counter(target for _, target in bundles).items() if count > 1]
    joins.sort(key=lambda node: node.rank)
    # A round of improvement costs more in a large graph, so it gets fewer.
    size = max(len(edges), 100) / 1000
    statements = [
        f"mclimit={min(1, 1 / size):f} nslimit={1 / size**2:f}",
        f"splines=none nodesep={_POINTS * _LANE_GAP / 72:f}",
        'node [shape=none label="" margin=0 width=0 height=0]',
        *(f"{name} {node.shape()}" for node, name in names.items()),
        *(f"{names[node]} [ordering=out]" for node in joins[-1:]),
        *edges,
    ]
    positions = run_dot(statements, "pos")
    for block, node in nodes.items():
        centre = float(positions[names[node]].partition(",")[0])
        block.across = (centre - node.width / 2) / _POINTS + node.offsets[block]
    top = min(block.across for block in nodes)
    for block in nodes:
        block.across -= top


def _weights(edges: Collection[tuple[_Node, _Node]]) -> Iterator[int]:
    """How much each edge wants to be straight: most on the longest chain into a block."""
    depth: dict[_Node, int] = defaultdict(int)
    for source, target in sorted(edges, key=lambda edge: edge[0].rank):
        depth[target] = max(depth[target], depth[source] + (not source.is_lane))
    longest = {
        (s, t) for s, t in edges if not (s.is_lane or t.is_lane) and depth[s] + 1 == depth[t]
    }
    rivals = Counter(target for _, target in longest)
    for source, target in edges:
        if (source, target) in longest:
            yield 8 if rivals[target] == 1 else 4
        else:
            yield 3 if source.is_lane and target.is_lane else 1
