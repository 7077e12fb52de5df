"""The playground as a notebook widget, for Jupyter, Colab, VS Code and marimo."""

from typing import Any

import anywidget
import traitlets

from ...nn import Network
from .. import page
from ..core import Playground


class PlaygroundWidget(anywidget.AnyWidget):  # type: ignore[misc, unused-ignore]
    """What `playground` returns. A notebook shows it."""

    _esm = page.script("widget.js")
    _css = page.style()
    _markup = traitlets.Unicode(page.body()).tag(sync=True)

    def __init__(self, core: Playground) -> None:
        super().__init__()
        self.core = core
        self.on_msg(self._reply)

    @property
    def net(self) -> Network:
        """The network on the screen: the one that was given, until its shape is changed there."""
        return self.core.experiment.net

    def _reply(self, _: object, message: dict[str, Any], buffers: object) -> None:
        self.send({"id": message["id"], "text": self.core.ask(message["text"])})

    def __repr__(self) -> str:
        return "<playground: a notebook shows it; elsewhere, run `micrograd-mlp playground`>"
