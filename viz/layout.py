"""Places blocks in columns so that every link runs forward, with few crossings and little bending.

This is the layered method of Sugiyama: choose each block's column, then the order within each
column, and then the positions. It speaks of *along* the flow and *across* it, so it serves both
left to right and top to bottom.
"""

from __future__ import annotations

from bisect import bisect_right, insort
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from itertools import pairwise
from typing import NamedTuple

_BLOCK_GAP, _LANE_GAP = 24, 13
_WORK = 60_000  # how many blocks the sweeps may visit in all, so that large graphs get fewer


@dataclass(eq=False)
class Block:
    """A rectangle to place. One of no size is a lane, by which links pass through a column."""

    length: float = 0
    breadth: float = 0
    peers: Hashable = None
    """Blocks with the same peers share a column, and keep their order."""
    rank: int = 0
    across: float = 0
    depth: int = 0
    sources: list[Tie] = field(default_factory=list)
    targets: list[Tie] = field(default_factory=list)


class Tie(NamedTuple):
    """A neighbour in the next column, and how far apart the two must be for a straight link."""

    other: Block
    shift: float


@dataclass(eq=False)
class Link:
    """Joins a point on one block's far side to a point on another's near side."""

    source: Block
    source_at: float
    target: Block
    target_at: float
    lanes: Sequence[Block] = ()


def arrange(blocks: Sequence[Block], links: Sequence[Link]) -> list[list[Block]]:
    """Give each block its `rank` and `across`, and each link its `lanes`. Returns the columns."""
    _rank(blocks, links)
    _add_lanes(links)
    columns = _first_order(blocks)
    sweeps = min(4, _WORK // sum(map(len, columns)) // 4)
    _untangle(columns, sweeps)
    _keep_peers_in_order(columns, blocks)
    _position(columns, sweeps)
    return columns


def _rank(blocks: Sequence[Block], links: Sequence[Link]) -> None:
    """Put each block as late as it can be, so that a leaf stands just before its first use."""
    kin = {block: block if block.peers is None else block.peers for block in blocks}
    later: dict[Hashable, list[Hashable]] = {key: [] for key in kin.values()}
    for link in links:
        later[kin[link.source]].append(kin[link.target])
    from_end: dict[Hashable, int] = {}
    for key in TopologicalSorter(later).static_order():
        from_end[key] = max((from_end[after] + 1 for after in later[key]), default=0)
    last = max(from_end.values())
    for block in blocks:
        block.rank = last - from_end[kin[block]]


def _add_lanes(links: Sequence[Link]) -> None:
    """Long links from one point share their lanes, and so run as one line until they part."""
    trunks: dict[tuple[Block, float], list[Block]] = defaultdict(list)
    for link in links:
        trunk, skipped = (
            trunks[link.source, link.source_at],
            link.target.rank - link.source.rank - 1,
        )
        while len(trunk) < skipped:
            before, at = (trunk[-1], 0.0) if trunk else (link.source, link.source_at)
            trunk.append(Block(rank=before.rank + 1))
            _tie(before, trunk[-1], at)
        link.lanes = trunk[:skipped]
        before, at = (link.lanes[-1], 0.0) if skipped else (link.source, link.source_at)
        _tie(before, link.target, at - link.target_at)


def _tie(source: Block, target: Block, shift: float) -> None:
    target.sources.append(Tie(source, shift))
    source.targets.append(Tie(target, -shift))


def _first_order(blocks: Sequence[Block]) -> list[list[Block]]:
    """Depth first from the results, in the order of the operands: a tree gets no crossing."""
    columns: list[list[Block]] = [[] for _ in range(max(block.rank for block in blocks) + 1)]
    to_visit, seen = [block for block in reversed(blocks) if not block.targets], set()
    while to_visit:
        if (block := to_visit.pop()) not in seen:
            seen.add(block)
            columns[block.rank].append(block)
            to_visit += [tie.other for tie in reversed(block.sources)]
    return columns


def _untangle(columns: list[list[Block]], sweeps: int) -> None:
    """Sort each column by where its neighbours are. Keep the order with the fewest crossings."""
    place = {block: i for column in columns for i, block in enumerate(column)}
    best, fewest = [list(column) for column in columns], _crossings(columns, place) if sweeps else 0

    def pull(block: Block, ties: list[Tie]) -> float:
        return sum(place[tie.other] + tie.shift * 1e-4 for tie in ties) / len(ties)

    for sweep in range(2 * sweeps if fewest else 0):
        forward = sweep % 2 == 0
        for column in columns if forward else reversed(columns):
            tied = {
                block: ties
                for block in column
                if (ties := block.sources if forward else block.targets)
            }
            in_order = iter(sorted(tied, key=lambda block: round(pull(block, tied[block]), 9)))
            column[:] = [next(in_order) if block in tied else block for block in column]
            place.update((block, i) for i, block in enumerate(column))
        if (crossings := _crossings(columns, place)) < fewest:
            best, fewest = [list(column) for column in columns], crossings
    columns[:] = best


def _crossings(columns: list[list[Block]], place: dict[Block, int]) -> int:
    crossings = 0
    for column in columns:
        starts: list[int] = []
        for block in column:
            own = [place[tie.other] for tie in block.sources]
            crossings += sum(len(starts) - bisect_right(starts, start) for start in own)
            for start in own:
                insort(starts, start)
    return crossings


def _keep_peers_in_order(columns: list[list[Block]], blocks: Sequence[Block]) -> None:
    waiting = defaultdict(list)
    for block in reversed(blocks):
        waiting[block.peers].append(block)
    for column in columns:
        column[:] = [b if b.peers is None else waiting[b.peers].pop() for b in column]


def _position(columns: list[list[Block]], sweeps: int) -> None:
    """Keep the longest chain into each block straight, and let the shorter ones give way."""
    for column in columns:
        for block in column:
            before = max((tie.other.depth for tie in block.sources), default=0)
            block.depth = before + (block.breadth > 0)
    main = {
        block: [
            tie for tie in block.sources if tie.other.depth >= block.depth - (block.breadth > 0)
        ]
        for column in columns
        for block in column
    }
    on_a_main_line = {tie.other for ties in main.values() for tie in ties}
    for sweep in range(2 * sweeps + 2):
        forward = sweep % 2 == 1
        for column in columns if forward else reversed(columns):
            wishes = []
            for block in column:
                ties = (main[block] if forward else block.targets) or block.targets or main[block]
                wish = (
                    sum(t.other.across + t.shift for t in ties) / len(ties)
                    if ties
                    else block.across
                )
                weight = block.depth**4 if block in on_a_main_line and block.breadth else 0.01
                wishes.append((wish, weight))
            _settle(column, wishes)
    top = min(column[0].across for column in columns)
    for column in columns:
        for block in column:
            block.across -= top


def _settle(column: list[Block], wishes: list[tuple[float, float]]) -> None:
    """Put each block as near to its wish as its neighbours allow. Colliding ones move as one."""
    offsets = [0.0]
    for above, below in pairwise(column):
        gap = _BLOCK_GAP if above.breadth and below.breadth else _LANE_GAP
        offsets.append(offsets[-1] + above.breadth + gap)
    pools: list[tuple[float, float, int]] = []  # where it starts, its weight, its size
    for (wish, weight), offset in zip(wishes, offsets, strict=True):
        start, size = wish - offset, 1
        while pools and pools[-1][0] > start:
            other, other_weight, other_size = pools.pop()
            start = (start * weight + other * other_weight) / (weight + other_weight)
            weight, size = weight + other_weight, size + other_size
        pools.append((start, weight, size))
    starts = (start for start, _, size in pools for _ in range(size))
    for block, start, offset in zip(column, starts, offsets, strict=True):
        block.across = start + offset
