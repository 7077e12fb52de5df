"""The playground: change anything, watch it learn, and step into any number.

`core.py` answers the page's requests, `page/` paints the replies, and `hosts/` carry them.
"""

from typing import TYPE_CHECKING, Any

from ..extras import how_to_install
from ..nn import Network
from .core import Playground
from .given import describe_given

if TYPE_CHECKING:
    from .hosts.notebook import PlaygroundWidget

__all__ = ["Playground", "playground"]


def playground(
    net: Network | None = None,
    X: Any = None,
    y: Any = None,
    *,
    preset: str = "",
    link: str = "",
) -> "PlaygroundWidget":
    """The playground, inline in a notebook. It trains `net` in place, on `X` and `y`.

    Any of the three may be left out. `preset` names a lesson, and `link` is one that a playground
    made, or some settings of your own, such as "lr=0.1&hide=optimizer".
    """
    try:
        from .hosts.notebook import PlaygroundWidget
    except ModuleNotFoundError as error:
        raise ImportError(how_to_install("playground()", "anywidget", "notebook")) from error
    if preset and not (net is None and X is None):
        raise TypeError("a preset has its own network and data: give one or the other")
    link = link.rpartition("#")[2]
    link = f"{link}&preset={preset}" if preset else link
    return PlaygroundWidget(Playground(link, describe_given(net, X, y)))
