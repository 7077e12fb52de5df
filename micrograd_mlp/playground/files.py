"""The ways out: a script, the weights, and a picture."""

from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory

from ..nn.vectors import ParameterVector
from ..storage import save
from ..training.scaling import Scaling
from ..viz import draw
from .experiment import Experiment
from .script import script


def make_file(kind: str, experiment: Experiment) -> dict[str, str]:
    match kind:
        case "script":
            return {"name": "playground_run.py", "text": script(experiment)}
        case "weights":
            return {"name": "network.json", "text": _saved(experiment)}
        case "picture":
            return {"name": "network.svg", "text": draw(experiment.net).svg}
    raise ValueError("a file is a script, weights or a picture")


def _saved(experiment: Experiment) -> str:
    """Any standardising is folded into the weights, so that the file takes the table as it is."""
    net, data = deepcopy(experiment.net), experiment.data
    if data.input_units:
        scaling = Scaling(net, data.input_units, data.target_units)
        ParameterVector(net.parameters()).write(scaling.fold(experiment.vector.read()))
    with TemporaryDirectory() as folder:
        return save(net, Path(folder, "network.json")).read_text()
