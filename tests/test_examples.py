"""Every example runs, and concludes what its text says."""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from matplotlib import pyplot
from support import need

from micrograd_mlp import load, predict
from micrograd_mlp.playground.presets import PRESETS

EXAMPLES = Path(__file__).parent.parent / "examples"


def near(a, b, tolerance=1e-9):
    return np.allclose(a, b, rtol=0, atol=tolerance)


CONCLUSIONS = {
    "01": lambda y, **_: near(y.data, np.tanh(0.5)),
    "02": lambda answers, **_: list(answers.values())[:2] == [[0, 0, 0, 1], [0, 1, 1, 1]],
    "03": lambda histories, **_: (
        histories["and_gate"].converged and "No line" in histories["xor"].message
    ),
    "04": lambda x, measured, **_: x.grad == 26 and near(measured, 26, 1e-4),
    "05": lambda slopes, **_: near([slopes["mse"], slopes["bce"]], [0, -1], 1e-3),
    "06": lambda curves, **_: (
        curves[0.2][-1] < 1e-6 < curves[0.01][-1] < curves[0.6][0] < curves[0.6][-1]
    ),
    "07": lambda neuron, newton, sizes, **_: (
        near(neuron.line(), newton, 1e-4) and min(np.diff(sizes)) > 1
    ),
    "08": lambda difference, straight, bent, **_: (
        difference < 1e-12 and straight.accuracy < 0.7 and bent.converged
    ),
    "09": lambda slopes, **_: (
        near(max(slopes["sigmoid"]), 0.25, 1e-6)
        and near([slopes[name][0] for name in ("relu", "leaky_relu", "elu")], [0, 0.01, np.exp(-5)])
    ),
    "10": lambda two_ends_and_their_middle, history, **_: (
        near(two_ends_and_their_middle, [1, 1, 0]) and history.accuracy > 0.98
    ),
    "11": lambda y, by_matrices, **_: y.data == by_matrices[0] == 16,
    "12": lambda by_hand, net, X, y, **_: (
        near(predict(by_hand, X), y) and near(predict(net, X), y, 0.1)
    ),
    "13": lambda findings, accuracy, **_: (
        findings[0].kind == "dead-relu" and accuracy["relu"] == 0.5 and accuracy["leaky_relu"] > 0.9
    ),
    "14": lambda findings, accuracy, **_: (
        findings[0].kind == "vanishing-gradient"
        and accuracy["sigmoid"] < 0.7 < 0.9 < accuracy["relu"]
    ),
    "15": lambda scores, **_: scores[2,] < 0.75 < 0.9 < scores[32, 32],
    "16": lambda loss, debugger, **_: loss.data == 4 and debugger.why("h2.w2").total == 8,
    "17": lambda is_right, history, **_: is_right and history.accuracy > 0.9,
    "18": lambda probabilities, gradients, history, **_: (
        near(probabilities, np.exp([1, 3, -0.5]) / np.exp([1, 3, -0.5]).sum())
        and near(gradients, probabilities - [0, 1, 0])
        and history.accuracy > 0.95
    ),
    "19": lambda paths, **_: (
        np.hypot(*paths[0.12][-1] - [2, -1]) < np.hypot(*paths[0.02][-1] - [2, -1]) / 3
        and (np.diff(np.sign(np.diff(paths[0.22][:, 0]))) != 0).all()  # it zigzags
    ),
    "20": lambda layers, dW1, dW2, delta1, **_: (
        near(layers[0].dW, dW1) and near(layers[1].dW, dW2) and near(layers[0].delta, delta1)
    ),
    "21": lambda long, stopped, **_: (
        long.accuracy > stopped.accuracy
        and long.validation_accuracy < stopped.validation_accuracy
        and long.validation_loss[-1] > 2 * min(long.validation_loss)
    ),
}


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    pyplot.close("all")


@pytest.mark.parametrize("lesson", sorted(EXAMPLES.glob("[0-9]*.py")), ids=lambda path: path.stem)
def test_a_lesson_concludes_what_it_says(lesson, tmp_path):
    number, text = lesson.name[:2], lesson.read_text()
    assert re.match(rf"# %% \[markdown\]\n# # {int(number)}\. .*\?\n", text)
    assert re.search(r"\*\*Predict:.*\*\*Try:.*--preset.*## Answers", text, re.S)
    names = runpy.run_path(str(lesson))
    assert number not in CONCLUSIONS or CONCLUSIONS[number](**names)
    names["check_answers"]()
    assert list(tmp_path.glob(f"{number}_*"))


def test_every_lesson_is_listed_and_every_preset_that_is_named_exists():
    docs, lessons = EXAMPLES.parent / "docs", list(EXAMPLES.glob("[0-9]*.py"))
    assert all(lesson.name in (docs / "lessons.md").read_text() for lesson in lessons)
    named = {re.search(r"--preset ([\w-]+)", lesson.read_text())[1] for lesson in lessons}
    for pictures, presets in re.findall(
        r"\| (`\d\d_.*?) \| (.*?) \|", (docs / "teaching.md").read_text()
    ):
        named |= set(re.findall("`(.*?)`", presets))
        for picture in re.findall("`(.*?)`", pictures):
            assert picture in next(EXAMPLES.glob(f"{picture[:3]}*")).read_text()
    assert "no-bias" in named and named <= set(PRESETS)


def test_the_search_gives_the_same_scores_wherever_it_runs(tmp_path):
    joblib, distributed = need("joblib"), need("distributed")
    example = runpy.run_path(str(EXAMPLES / "search.py"))
    with joblib.parallel_config(backend="sequential"):
        serial = example["search"]()
    assert serial[0][1] > 0.93 > 0.88 > serial[-1][1]

    def printed(*arguments):
        command = [sys.executable, EXAMPLES / "search.py", *arguments]
        return subprocess.check_output(
            command, encoding="utf-8", env={**os.environ, "PYTHONUTF8": "1"}
        )

    assert printed().startswith(f"{serial[0][0]:18} {serial[0][1]:.3f}")
    assert (tmp_path / "search.png").exists()
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1"}
    with distributed.LocalCluster(**options, dashboard_address="127.0.0.1:0") as cluster:
        assert printed(cluster.scheduler_address) == printed()
        with distributed.Client(cluster) as client, joblib.parallel_config(backend="dask"):
            assert example["search"]() == serial
            assert all(client.run(lambda: "micrograd_mlp" in sys.modules).values())


@pytest.fixture
def own_data():
    need("pandas")
    return runpy.run_path(str(EXAMPLES / "own_data.py"))["main"]


SEEDLINGS = (EXAMPLES / "seedlings.csv").read_text()


@pytest.mark.parametrize(
    "text",
    [SEEDLINGS, "\ufeff" + SEEDLINGS.replace(",", ";"), SEEDLINGS.replace(",", ", ") + ",,\n"],
)
def test_own_data_goes_from_a_file_to_a_network_that_takes_raw_rows(own_data, tmp_path, text):
    Path("table.csv").write_text(text, encoding="utf-8", newline="\r\n")
    own_data("table.csv", "outcome")
    assert predict(load("own_data.json"), [[350, 21], [60, 6]]).argmax(axis=1).tolist() == [0, 1]
    assert (tmp_path / "own_data.png").exists()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("lots,20,wilted", "column 'water_ml' holds the text 'lots'"),
        ("300,,wilted", "column 'temperature_c' is empty"),
        ("300,20", "column 'outcome' is empty"),
        ("300,20,Wilted", "'Wilted' in column 'outcome'"),
        ("300,20,wilted,7", "line 162"),
    ],
)
def test_own_data_names_the_faulty_column(own_data, line, message):
    Path("table.csv").write_text(SEEDLINGS + line)
    with pytest.raises(ValueError, match=message):
        own_data("table.csv", "outcome")


def test_the_tour_runs_and_everything_shows_itself():
    notebook = need("nbformat").read(EXAMPLES / "tour.ipynb", as_version=4)
    environment = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
    need("nbclient").NotebookClient(notebook, timeout=120).execute(env=environment)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            (output,) = (o for o in cell.outputs if o.output_type != "stream")
            assert {"image/svg+xml", "image/png", "text/html"} & set(output.data)
