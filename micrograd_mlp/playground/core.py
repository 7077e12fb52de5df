"""The playground itself: a request comes in as JSON, and the reply goes out as JSON."""

import json
from base64 import b64decode
from dataclasses import replace
from time import perf_counter

import numpy as np

from ..debug import Debugger
from ..debug.stepping.page import stepper_data
from ..engine.checks import quietly
from ..nn import blueprint
from ..training.not_finite import DivergedError
from ..viz import Json
from . import changes
from .controls import controls
from .experiment import Experiment
from .files import make_file
from .given import Given
from .links import read_link, write_link
from .pacing import Pacer
from .readers import Number, quoted
from .remedies import Diagnosis
from .settings import MOST_TABLE_BYTES, Settings
from .table import as_text
from .views import Views

MOST_REQUEST_BYTES = 4_000_000
_MOST_STEPS = 10_000
_LINK_EVERY = 1.0  # seconds of training


class Playground:
    """What all three hosts serve. A request that is refused changes nothing.

    >>> playground = Playground("preset=xor")
    >>> playground.answer({"do": "step"})["frame"]["epoch"]
    '1'
    """

    def __init__(self, link: str = "", given: Given | None = None) -> None:
        self._given = given or Given()
        self._scene_id = self._panel_id = 0
        self._linked_at = 0.0
        self._picked: int | None = None
        self._diagnosis: Diagnosis | None = None
        settings, faults = read_link(link, self._given.settings)
        if faults:
            raise ValueError(faults[0])
        self._begin(settings)

    def ask(self, request: str | bytes) -> str:
        """`answer`, from text to text."""
        try:
            parsed = json.loads(request)
        except ValueError, RecursionError:
            parsed = None
        return json.dumps(self.answer(parsed), separators=(",", ":"))

    def answer(self, request: object) -> Json:
        """Do what is asked, and reply with a frame.

        The scene (the points and the network's shape) and the panel (the controls) change seldom,
        so they come along only if the request does not name the present ones.
        """
        if self.experiment.is_own and blueprint(self.experiment.net) != self._given.blueprint:
            return {"error": "Your network has been rebuilt: run this cell again.", "stop": True}
        with np.errstate(all="ignore"), quietly():  # the page shows a nan, or says what happened
            try:
                self._adopt_outside_changes()
                reply = self._do(request)
            except DivergedError:
                reply = {"error": _DIVERGED, "stop": True}
            except (ValueError, TypeError, OverflowError, ImportError) as refusal:
                reply = {"error": _sentence(str(refusal)), "stop": True}
            asked = request if isinstance(request, dict) else {}
            if asked.get("scene") != self._scene_id:
                reply["scene"] = {"id": self._scene_id, **self.views.scene()}
            if asked.get("panel") != self._panel_id:
                reply["panel"] = self._panel()
            if not reply.pop("idle", False) or "scene" in reply:
                reply["frame"] = self.views.frame() | {"picked": self._picked}
            if asked.get("do") != "train" or perf_counter() > self._linked_at + _LINK_EVERY:
                reply["link"], self._linked_at = self.link(), perf_counter()
        self._stamp = self.experiment.vector.stamp()
        return reply

    def link(self) -> str:
        """All the settings, and the present weights."""
        weights = self.experiment.vector.read()
        have_moved = not np.array_equal(weights, self.experiment.start)
        return write_link(replace(self.settings, weights=tuple(weights.tolist()) * have_moved))

    @property
    def settings(self) -> Settings:
        return replace(self.experiment.settings, weights=())

    def _do(self, request: object) -> Json:
        reply: Json | None = None
        match request:
            case {"do": "look"}:
                pass
            case {"do": "train", "seconds": int() | float() as seconds}:
                reply = self._train(Number(0).read(str(seconds)))
            case {"do": "step", "count": int(count)}:
                self._advance(1 + _index(count - 1, _MOST_STEPS))
            case {"do": "step"}:
                self._advance(1)
            case {"do": "reset"}:
                self._begin(self.settings)
            case {"do": "open", "link": str(link)}:
                reply = self._open(link)
            case {"do": "set", "changes": dict(texts)}:
                texts = {name: str(text) for name, text in texts.items()}
                self._change(changes.changed(self.settings, texts))
            case {"do": "upload", "content": str(content)}:
                reply = self._upload(as_text(b64decode(content)))
            case {"do": "draw", "places": list(places), "pen": int() | str() as pen}:
                weights = tuple(self.experiment.vector.read().tolist())
                self._begin(replace(changes.drawn_on(self.settings, places, pen), weights=weights))
            case {"do": "edit", "index": int(index), "weight": int() | float() as weight}:
                index = _index(index, len(self.experiment.start))
                self.experiment.set_weights({index: Number(-1e100, 1e100).read(str(weight))})
            case {"do": "pick", "row": int(point)}:
                self._picked = _index(point, len(self.views.plane.rows))
            case {"do": "inside"}:
                reply = self._inside()
            case {"do": "apply"}:
                reply = self._apply()
            case {"do": "diagnose"}:
                reply = self._diagnose()
            case {"do": "remedy", "index": int(index)} if self._diagnosis:
                index = _index(index, len(self._diagnosis.findings))
                settings, needs_training = self._diagnosis.remedied(index, self.settings)
                if settings:
                    self._begin(settings)
                reply = {"train": needs_training}
            case {"do": "file", "kind": str(kind)}:
                reply = {"file": make_file(kind, self.experiment)}
            case _:
                raise ValueError("the playground does not understand that request")
        return reply or {}

    def _begin(self, settings: Settings) -> None:
        experiment = Experiment(settings, self._given)
        self.experiment, self.views = experiment, Views(experiment)
        self._pacer = Pacer()
        self._picked = self._diagnosis = None
        self._stamp = experiment.vector.stamp()
        self._scene_id += 1
        self._panel_id += 1

    def _adopt_outside_changes(self) -> None:
        """Weights that another cell of the notebook has set or trained are the new start."""
        vector = self.experiment.vector
        if self.experiment.is_own and vector.stamp() != self._stamp:
            self._given = self._given._replace(weights=tuple(vector.read().tolist()))
            self._begin(self.settings)

    def _open(self, link: str) -> Json:
        settings, faults = read_link(link)
        try:
            self._begin(settings)
        except ValueError as fault:
            cause = faults[0] if faults else fault
            raise ValueError(f"this link could not be opened: {cause}") from None
        return {"error": _sentence(f"part of this link was skipped: {faults[0]}")} if faults else {}

    def _upload(self, text: str) -> Json:
        self._begin(changes.with_table(self.settings, text))
        table = self.experiment.data.table
        notice = f"Predicting {quoted(table.target)} in {len(table.y):,} rows. {table.note}"
        return {"notice": notice}

    def _change(self, settings: Settings) -> None:
        if settings.differences(self.settings) <= changes.STEERING:
            self.experiment.steer(settings)
            self._pacer = Pacer()  # an epoch may now take a thousand times as long
            self._panel_id += 1
        else:
            self._begin(settings)

    def _train(self, seconds: float) -> Json:
        experiment = self.experiment
        if experiment.by_rows and self.views.is_solved:
            return {
                "notice": "Every row is right, so the rule has nothing to change.",
                "stop": True,
            }
        steps = self._pacer.train(self._advance, self.settings.pace, seconds, experiment.steps)
        return {"idle": not steps}

    def _advance(self, steps: int) -> None:
        experiment = self.experiment
        experiment.advance(steps)
        if experiment.by_rows:
            self._picked = self._point_of((experiment.steps - 1) % len(experiment.X))

    def _point_of(self, row: int) -> int | None:
        """Of a long table, the plane shows only some rows."""
        return next(iter(np.flatnonzero(self.views.plane.rows == row).tolist()), None)

    def _picked_row(self) -> int:
        """Without a choice, a row that it gets wrong has the most to show."""
        if self._picked is None:
            self._picked = next(iter(self.views.plane.frame()["wrong"]), 0)
        return int(self.views.plane.rows[self._picked])

    def _inside(self) -> Json:
        debugger = Debugger(self.experiment.loss_at(self._picked_row()))
        # A network of this size is too large for every product, but each neuron can have its box.
        level = "neuron" if 15 < len(self.experiment.start) <= 250 else "auto"
        return {
            "title": self.views.describe(self._picked or 0),
            "stepper": stepper_data(debugger, self.settings.lr, level)
            | ({"hasUpdate": False} if self.experiment.by_rows else {}),
        }

    def _apply(self) -> Json:
        if self.experiment.by_rows:
            raise ValueError("a step has no slope to follow: press Step for the perceptron rule")
        return {"notice": self.experiment.descend_on(self._picked_row())}

    def _diagnose(self) -> Json:
        self._diagnosis = Diagnosis(self.experiment.history())
        return {"findings": self._diagnosis.html()}

    def _panel(self) -> Json:
        settings = self.settings
        return {
            "id": self._panel_id,
            "controls": controls(self.experiment, self._given.table is not None),
            "shows": "weights" if self.experiment.by_rows else settings.shows,
            "unpaced": settings.pace == "fastest",
            "editable": "weights" not in settings.hide,
            "hasPython": "code" not in settings.hide,
            "code": settings.code,
            "mostFileBytes": MOST_TABLE_BYTES,
        }


_DIVERGED = (
    "The loss grew past any number, so training has stopped at the last weights that were finite. "
    "Lower the learning rate and press Reset, or ask why it does not learn."
)


def _index(index: int, count: int) -> int:
    if index not in range(count):
        raise ValueError(f"expected a position from 0 to {count - 1}, but got {index}")
    return index


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:].rstrip(".") + "."
