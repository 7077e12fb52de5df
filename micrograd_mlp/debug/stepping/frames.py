"""The frames of the debugger's page: for each its text, its lights, and the numbers it writes."""

from bisect import bisect_left
from collections.abc import Callable, Hashable
from itertools import accumulate, batched, pairwise

from ...viz import Json
from .groups import Group, Working, grouped, key_of, layer_working, working_of
from .steps import Step
from .view import View

MOST_FRAMES = 2_000
_MOST_LIT = 3_000  # of a longer group, only the last steps light their boxes

type Key = Callable[[Step], Hashable]


class Frames:
    """A frame for each step. Of a very long pass, a frame may hold several in a row."""

    def __init__(self, view: View) -> None:
        self._view, self._graph, self._steps = view, view.graph, view.timeline.steps
        self.note = ""
        """How the steps were joined, if they were."""
        self.groups = self._choose_groups()
        self.positions = [0, *accumulate(map(len, self.groups))]
        self.rows = [view.timeline.row_at(position) for position in self.positions]
        self.writes = self._writes()

    def frame_at(self, position: int) -> int:
        """The frame that holds the step with this position."""
        return bisect_left(self.positions, position)

    def data(self) -> list[Json]:
        return [
            self._frame(at, group, working_of(self._graph, group)) | {"writes": self.writes[at]}
            for at, group in enumerate(self.groups, 1)
        ]

    def stops(self, over: str) -> list[int]:
        """The frames at which a neuron, a layer or a row is done."""
        key = key_of(self._graph, over)
        joints = enumerate(pairwise(self.groups), 1)
        ends = [at for at, (one, other) in joints if key(one[-1]) != key(other[0])]
        return [*ends, len(self.groups)]

    def layers(self) -> dict[int, Json]:
        """By the frame at which it is done, each layer as one step."""
        found = {}
        for start, end in pairwise([0, *self.stops("layer")]):
            if end - start > 1:
                steps = self._steps[self.positions[start] : self.positions[end]]
                working = layer_working(self._graph, steps)
                found[end] = self._frame(end, steps, working) | {"first": start + 1}
        return found

    def _frame(self, at: int, group: Group, working: Working) -> Json:
        row, rows = self.rows[at], self._graph.rows
        is_in_a_row = rows > 1 and group[-1].at is not self._graph.result
        return {
            "phase": group[0].phase,
            "row": row,
            "lead": f"row {row:,} of rows 0 to {rows - 1:,}" if is_in_a_row else "",
            **working._asdict(),
            "line": str(group[-1].line or ""),
            "lit": self._view.lit(group[-_MOST_LIT:]),
            "targets": self._view.targets(group),
        }

    def _writes(self) -> list[dict[str, str]]:
        """For each frame, the numbers that differ from those of the frame before."""
        view, rows = self._view, set(self.rows)
        new_rows = [at for at, (old, new) in enumerate(pairwise(self.rows), 1) if old != new]
        writes: list[dict[str, str]] = [{} for _ in self.positions]
        for handle in view.handles:
            frames = {0, *map(self.frame_at, view.moments(handle, rows))}
            before = None
            for at in sorted(frames.union(new_rows) if view.varies_by_row(handle) else frames):
                if (text := view.text(handle, self.positions[at], self.rows[at])) != before:
                    writes[at][handle] = before = text
        return writes

    def _choose_groups(self) -> list[Group]:
        """Single steps if they fit. Else fewer rows in detail, and then coarser steps."""
        steps, graph = self._steps, self._graph
        if len(steps) <= MOST_FRAMES:
            return [[step] for step in steps]
        rows = max(1, graph.rows * MOST_FRAMES // (len(steps) + 4 * graph.rows))
        others = f"rows {rows:,} to {graph.rows - 1:,} at once" if rows < graph.rows else ""
        keys: dict[str, Key] = {
            "": lambda step: step.position,
            "a neuron at a time": key_of(graph, "neuron"),
            "a layer at a time": key_of(graph, "layer"),
            "what the picture leaves out at once": self._key_if_shown,
        }
        for way, key in keys.items():
            if len(groups := grouped(steps, self._joining_rows(rows, key))) <= MOST_FRAMES:
                self._explain(others, way)
                return groups
        size = 1 + len(steps) // MOST_FRAMES
        self._explain(f"{size:,} at a time")
        phases = grouped(steps, lambda step: step.phase)
        return [group for phase in phases for group in batched(phase, size, strict=False)]

    def _joining_rows(self, first: int, key: Key) -> Key:
        row_of, result = self._graph.row_of, self._graph.result
        return lambda step: (
            step.phase if row_of.get(step.at, 0) >= first and step.at is not result else key(step)
        )

    def _key_if_shown(self, step: Step) -> Hashable:
        return step.position if self._view.boxes(step.at) else step.phase

    def _explain(self, *ways: str) -> None:
        self.note = (
            f"There are {len(self._steps):,} steps, so this page takes "
            f"{', and '.join(filter(None, ways))}. For every single step, use interact()."
        )
