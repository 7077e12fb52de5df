import subprocess
import sys
from itertools import product

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex
from matplotlib.contour import ContourSet
from matplotlib.figure import Figure
from pictures import small_net
from support import need

from micrograd_mlp import (
    MLP,
    Layer,
    Module,
    Neuron,
    Perceptron,
    Value,
    datasets,
    evaluate,
    fit,
    no_grad,
    predict,
)
from micrograd_mlp.training.task import make_task
from micrograd_mlp.viz import (
    plot_activations,
    plot_boundary,
    plot_gradients,
    plot_hidden,
    plot_history,
)


@pytest.fixture
def ax():
    return Figure().add_subplot()


def xor_by_hand():
    hidden = Layer.from_weights([[1, 1], [-1, -1]], [-0.5, 1.5], "step")  # OR and NAND
    return MLP.from_layers([hidden, Layer.from_weights([[1, 1]], [-1.5], "step")])


def dots(ax):
    return [c for c in ax.collections if not isinstance(c, ContourSet)]


def class_painted_at(ax, points):
    """For each point, the classes whose colour the regions under it have."""
    colours = [to_hex(c.get_facecolor()[0]) for c in dots(ax)]
    regions = [c for c in ax.collections if isinstance(c, ContourSet) and c.filled]
    return [
        [
            colours.index(to_hex(r.get_facecolor()[0]))
            for r in regions
            if r.get_paths()[0].contains_point(p)
        ]
        for p in points
    ]


def line_named(ax, label):
    (line,) = (line for line in ax.lines if line.get_label() == label)
    return line.get_xydata()


def test_the_regions_and_lines_of_xor(ax):
    X, y = datasets.xor()
    assert plot_boundary(xor_by_hand(), X, y, ax) is ax
    assert class_painted_at(ax, X) == [[label] for label in y]
    assert line_named(ax, "h1: z = 0").sum(axis=1) == pytest.approx([0.5, 0.5])
    assert line_named(ax, "h2: z = 0").sum(axis=1) == pytest.approx([1.5, 1.5])
    assert [c.get_offsets().tolist() for c in dots(ax)] == [X[y == k].tolist() for k in (0, 1)]


def test_many_classes_get_the_regions_of_the_largest_output(ax):
    rng = np.random.default_rng(0)
    X, W = rng.normal(size=(60, 2)), np.array([[2, 0], [0, 2], [-2, 0], [0, -2]])
    X = X[np.abs(np.abs(X[:, 0]) - np.abs(X[:, 1])) > 0.1]
    y = (X @ W.T).argmax(axis=1)
    plot_boundary(Layer.from_weights(W, None, "softmax"), X, np.roll(y, 1), ax)
    assert class_painted_at(ax, X) == [[label] for label in y]


@pytest.mark.parametrize(
    ("labels", "loss", "threshold"),
    [((0, 1), "mse", 0.5), ((-1, 1), "mse", 0), ((0, 1), "hinge", 0), ((-1, 1), "hinge", 0)],
)
def test_a_linear_output_is_divided_where_its_training_divided_it(ax, labels, loss, threshold):
    X, y = datasets.blobs()
    neuron, y = Neuron(2, "linear", seed=0), np.where(y == 1, labels[1], labels[0])
    fit(neuron, X, y, loss=loss, epochs=100)
    plot_boundary(neuron, X, y, ax)
    (boundary,) = (c for c in ax.collections if isinstance(c, ContourSet) and not c.filled)
    assert predict(neuron, boundary.get_paths()[0].vertices) == pytest.approx(threshold, abs=1e-9)


def test_independent_outputs_give_a_region_for_each_pattern(ax):
    X, _ = datasets.xor()
    gates = Perceptron.from_weights([[1, 1], [1, 1]], [-0.5, -1.5])
    plot_boundary(gates, X, [[0, 0], [1, 0], [1, 0], [1, 1]], ax)
    names = [dots(ax)[k].get_label() for (k,) in class_painted_at(ax, X)]
    assert names == ["(0, 0)", "(1, 0)", "(1, 0)", "(1, 1)"]


def test_upright_lines_silent_neurons_and_modules_of_ones_own(ax):
    X, y = datasets.xor()
    hidden = Layer.from_weights([[2, 0], [0, 0]], [-1, 1], "tanh")
    plot_boundary(MLP.from_layers([hidden, Layer(2, 1, "sigmoid", seed=0)]), X, y, ax)
    assert line_named(ax, "h1: z = 0")[:, 0] == pytest.approx([0.5, 0.5])

    class Apart(Module):
        def __call__(self, x):
            return Value(1.0) * (x[0] - x[1]) ** 2

    assert class_painted_at(plot_boundary(Apart(), X, y, Figure().add_subplot()), X) == [
        [k] for k in y
    ]


def test_a_data_frame_names_the_axes(ax):
    X, y = datasets.xor()
    frame = need("pandas").DataFrame(X, columns=["cost $", "size"])
    plot_boundary(xor_by_hand(), frame, y, ax)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("cost $", "size")


def test_in_the_hidden_layers_plane_one_line_separates_xor(ax):
    net = xor_by_hand()
    assert plot_hidden(net, *datasets.xor(), ax) is ax
    assert [c.get_offsets().tolist() for c in dots(ax)] == [[[0, 1], [1, 0]], [[1, 1], [1, 1]]]
    assert class_painted_at(ax, [(0, 1), (1, 0), (1, 1)]) == [[0], [0], [1]]
    assert "(0, 1)\n(1, 0)" in [text.get_text() for text in ax.texts]
    assert line_named(ax, "y: z = 0").sum(axis=1) == pytest.approx([1.5, 1.5])


def test_plotting_the_hidden_layer_leaves_the_names_alone(ax):
    net = MLP(2, [2, 3, 1], seed=0)
    parameters = net.parameters()
    names = [p.label for p in parameters]
    plot_hidden(net, *datasets.xor(), ax)
    assert [p.label for p in parameters] == names


def test_activations_come_with_their_derivatives(ax):
    assert plot_activations(["sigmoid", "elu", "relu", lambda z: z * z], ax) is ax
    z, sigmoid = line_named(ax, "sigmoid").T
    assert sigmoid == pytest.approx(1 / (1 + np.exp(-z)))
    assert line_named(ax, "sigmoid′")[:, 1] == pytest.approx(sigmoid * (1 - sigmoid))
    assert line_named(ax, "elu′")[:, 1] == pytest.approx(np.minimum(np.exp(z), 1))
    assert line_named(ax, "f′")[:, 1] == pytest.approx(2 * z)
    assert np.isnan(line_named(ax, "relu′")[:, 1]).sum() == 1  # the jump is not drawn as a slope
    assert not np.isnan(line_named(ax, "relu")).any()


def test_history_shows_the_losses_or_a_perceptrons_mistakes(ax):
    history = fit(small_net(), *datasets.moons(), epochs=20, validation=0.2)
    assert plot_history(history, ax) is ax
    assert line_named(ax, "training").tolist() == [list(p) for p in enumerate(history.loss, 1)]
    assert line_named(ax, "validation")[:, 1].tolist() == history.validation_loss
    history = fit(Perceptron(2, 1, seed=0), *datasets.and_gate())
    other = plot_history(history, Figure().add_subplot())
    assert other.get_ylabel() == "mistakes" and list(other.lines[0].get_ydata()) == history.mistakes


def test_the_gradient_by_layer_is_pytorchs_and_leaves_grad_alone(ax, torch):
    net = MLP(2, [4] * 5 + [1], activation="sigmoid", output="sigmoid", seed=0)
    X, y = datasets.moons()
    for parameter in net.parameters():
        parameter.grad = 7.0
    assert plot_gradients(net, X, y, ax) is ax
    assert {p.grad for p in net.parameters()} == {7.0}

    weights = [torch.tensor(layer.weights, requires_grad=True) for layer in net.layers]
    a = torch.tensor(X)
    for W in weights:
        a = torch.sigmoid(a @ W.T)
    torch.nn.functional.binary_cross_entropy(a[:, 0], torch.tensor(y).double()).backward()
    assert ax.lines[0].get_ydata() == pytest.approx([W.grad.abs().mean().item() for W in weights])
    assert ax.get_yscale() == "log"


def test_a_gradient_of_zero_is_written_where_a_log_scale_has_no_point(ax):
    plot_gradients(MLP(2, [2, 1], activation="step", seed=0), *datasets.xor(), ax)
    assert [(text.get_position()[0], text.get_text()) for text in ax.texts] == [(1, "0")]


def test_plots_on_given_axes_do_not_import_pyplot():
    script = """
import sys
from matplotlib.figure import Figure
from micrograd_mlp import MLP, datasets, fit, viz
net, data = MLP(2, [2, 1], seed=0), datasets.xor()
for plot in (viz.plot_boundary, viz.plot_hidden, viz.plot_gradients):
    plot(net, *data, ax=Figure().add_subplot())
viz.plot_history(fit(net, *data, epochs=3), Figure().add_subplot())
viz.plot_activations(ax=Figure().add_subplot())
assert "matplotlib.pyplot" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_bad_input_is_refused_before_anything_is_drawn(ax):
    X, y = datasets.xor()
    refusals = {
        "a plane has 2 inputs": lambda: plot_boundary(Neuron(3), [[1, 2, 3]], [1], ax),
        "regions need classes": lambda: plot_boundary(Neuron(2, "linear"), X, y + 0.3, ax),
        "4 rows": lambda: plot_boundary(small_net(), X, y[:3], ax),
        "hidden layer of 2": lambda: plot_hidden(MLP(2, [3, 1]), X, y, ax),
        "unknown activation": lambda: plot_activations("rleu", ax),
        "whole layer": lambda: plot_activations("softmax", ax),
        "what fit returns": lambda: plot_history(0.5, ax),
        "no losses": lambda: plot_history([], ax),
        "a loss": lambda: plot_history(["1"], ax),
        "one matplotlib Axes": lambda: plot_activations(ax=ax.figure),
    }
    for message, plot in refusals.items():
        with pytest.raises((ValueError, TypeError), match=message):
            plot()
    with no_grad(), pytest.raises(ValueError, match="no_grad"):
        plot_gradients(small_net(), X, y, ax)
    assert not ax.has_data()


@pytest.mark.parametrize(
    ("output", "form"),
    [
        *product(["step", "sigmoid", "tanh"], ["index", "one-hot", "patterns"]),
        *product(["softmax"], ["index", "one-hot"]),
    ],
)
def test_a_row_lies_in_its_own_region_exactly_when_fit_counts_it_right(ax, output, form):
    rng = np.random.default_rng(0)
    net, X = Layer(2, 3, output, seed=4), rng.normal(size=(200, 2))
    to_lines = np.abs(X @ net.weights.T + net.biases) / np.hypot(*net.weights.T)
    X = X[to_lines.min(axis=1) > 0.05][:80]  # a plot's grid cannot part what lies closer
    index = rng.integers(3, size=80)
    y = {"index": index, "one-hot": np.eye(3)[index], "patterns": rng.integers(2, size=(80, 3))}
    right = make_task(net, X, y[form]).is_right(predict(net, X))
    plot_boundary(net, X, y[form], ax, lines=False)
    own = {tuple(point): k for k, some in enumerate(dots(ax)) for point in some.get_offsets()}
    painted = [own[tuple(x)] in found for x, found in zip(X, class_painted_at(ax, X), strict=True)]
    assert painted == right.tolist() and 0 < right.sum() < 80


def test_scores_of_minus_1_and_0_3_are_divided_as_evaluate_divides_them(ax):
    neuron, X, y = Neuron.from_weights([1.3, 0], -1, "linear"), [[0, 0], [1, 1]], [0, 1]
    assert evaluate(neuron, X, y).accuracy == 0.5
    assert class_painted_at(plot_boundary(neuron, X, y, ax), X) == [[0], [0]]
    other = plot_boundary(neuron, X, y, Figure().add_subplot(), threshold=0)
    assert class_painted_at(other, X) == [[0], [1]]


def test_columns_are_matched_by_name_and_classes_keep_theirs(ax):
    X, y = datasets.blobs()
    frame, labels = need("pandas").DataFrame(X, columns=["a", "b"]), np.where(y, "$yes", "_no")
    net = small_net()
    fit(net, frame, labels, epochs=50)
    plot_boundary(net, frame[["b", "a"]], labels, ax)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("a", "b")
    assert dots(ax)[0].get_offsets().tolist() == X[y == 1].tolist()
    assert [text.get_text().strip() for text in ax.get_legend().texts[:2]] == [r"\$yes", "_no"]


def test_runs_with_labels_share_the_axes_and_a_plain_list_is_a_run(ax):
    plot_history(fit(small_net(), *datasets.moons(), epochs=9, validation=0.2), ax, label="lr 0.1")
    plot_history([Value(4.0), 2, np.float32(0.5), float("nan")], ax, label="by hand")
    names = [text.get_text() for text in ax.get_legend().texts]
    assert names == ["lr 0.1", "lr 0.1, validation", "by hand"]
    assert line_named(ax, "by hand")[:3].tolist() == [[1, 4], [2, 2], [3, 0.5]]
    assert ax.lines[0].get_color() == ax.lines[1].get_color() != ax.lines[-1].get_color()


def test_activations_that_run_along_each_other_can_each_be_seen(ax):
    plot_activations(["relu", "leaky_relu", "elu"], ax)
    canvas = FigureCanvasAgg(ax.figure)
    canvas.draw()
    column = np.asarray(canvas.buffer_rgba())[:, round(ax.transData.transform((3, 3))[0]), :3]
    assert {line.get_color() for line in ax.lines} <= {to_hex(pixel / 255) for pixel in column}


def test_the_gradient_plot_takes_ones_own_loss_and_leaves_its_values_alone(ax):
    slope, X, y = Value(0.3), *datasets.xor()
    net = MLP(2, [2, 2], activation=lambda z: slope * z.tanh(), output="softmax", seed=0)
    net.layers[0].neurons[0].w[0] = 0.5  # held fixed
    plot_gradients(net, X, y, ax)
    plot_gradients(net, X, y, ax, loss=lambda output, target: -output[target].log())
    assert ax.lines[1].get_ydata() == pytest.approx(ax.lines[0].get_ydata())
    assert slope.grad == 0
