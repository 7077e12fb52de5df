"""The core, asked as the page asks it."""

import math
import pickle
import time
from base64 import b64decode
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import need

from micrograd_mlp import MLP, Neuron, classify, datasets, load, predict
from micrograd_mlp.playground import playground
from micrograd_mlp.playground.catalogue import SOURCES
from micrograd_mlp.playground.given import describe_given
from micrograd_mlp.playground.settings import SETTINGS
from micrograd_mlp.playground.views import MOST_CURVE_POINTS, Curve
from micrograd_mlp.training.scores import score


def weights_from_script(me):
    names = {}
    exec(me.file("script"), names)
    return [parameter.data for parameter in names["net"].parameters()]


@pytest.mark.parametrize("data", [name for name in SOURCES if name not in ("table", "given")])
def test_every_data_set_trains_and_its_script_gives_the_same_bits(learner, data):
    me = learner(f"data={data}&classes=3&rows=40")
    start = me.weights
    assert weights_from_script(me.train(5)) == me.weights != start


def test_the_script_repeats_all_that_was_done_on_the_way(learner):
    me = learner("rows=40&features=x1,x1*x2,sin2&batch=10&l1=0.001&balance=yes&scale=yes").train(3)
    me.set(lr=0.1, l2=0.01).train(2)
    me.do("edit", index=2, weight=0.5)
    me.do("pick", row=35)  # one that is held out
    me.do("apply")
    me.do("step")
    me.set(optimizer="momentum", batch=7).train(4)
    assert me.reply["frame"]["epoch"] == "10"
    assert weights_from_script(me) == me.weights


def test_the_script_of_a_long_run_is_short(learner):
    me = learner("rows=40")
    for _ in range(30):
        me.do("step")
    assert "trainer.run(30)" in me.file("script") and me.file("script").count("\n") < 20


def test_a_step_of_plain_descent_and_the_gradients_shown_agree_with_pytorch(learner, torch):
    me = learner(
        "data=moons&hidden=&held_out=0&rows=30&optimizer=sgd&lr=0.5&l1=0.01&l2=0.1&start=1,-2,0.5"
    )
    X, y = map(torch.tensor, datasets.moons(30, 0.1))
    p = torch.tensor([1, -2, 0.5], dtype=torch.float64, requires_grad=True)
    loss = torch.nn.functional.binary_cross_entropy_with_logits(X @ p[:2] + p[2], y.double())
    shown = [float(text) for text in me.reply["frame"]["network"]["gradients"].split()]
    assert shown == pytest.approx(torch.autograd.grad(loss, p, retain_graph=True)[0], rel=0.01)
    assert f"loss {loss.item():.3g}" in me.reply["frame"]["scores"]
    (loss + 0.01 * p[:2].abs().sum() + 0.05 * (p[:2] ** 2).sum()).backward()
    me.do("step")
    assert me.weights == pytest.approx((p - 0.5 * p.grad).tolist(), abs=1e-12)


def test_the_update_on_one_point_is_the_textbooks(learner):
    me = learner("data=and&hidden=&start=2,2,-3&lr=0.5")
    me.do("pick", row=3)
    assert "x1 = 1, x2 = 1" in me.do("inside")["title"] and me.weights == [2, 2, -3]
    move = 0.5 * (1 - 1 / (1 + math.exp(-1)))
    assert "from 0.3133 to" in me.do("apply")["notice"]
    assert me.weights == pytest.approx([2 + move, 2 + move, -3 + move])


def test_the_perceptron_goes_row_by_row_and_stops_when_all_are_right(learner):
    me = learner("preset=perceptron")
    frame = me.do("step")["frame"]
    assert frame["picked"] == 0 and "Wrong" in frame["remark"] and me.weights == [0, 0, -1]
    assert "Right" in me.do("step")["frame"]["remark"] and me.weights == [0, 0, -1]
    assert any(me.do("train", seconds=0.5).get("stop") for _ in range(40))
    assert me.weights == [2, 1, -3] == weights_from_script(me)


def test_the_pace_sets_the_epochs_a_second(learner):
    me = learner("rows=20&pace=slow")
    for _ in range(20):
        me.do("train", seconds=0.25)
    assert me.core.experiment.steps in (10, 11)


def test_a_link_holds_the_whole_state(learner):
    me = learner("preset=xor").set(data="drawn", classes=3, hide="lr,inside", code="a = '&#%+ é'")
    me.do("draw", places=[[0.5, 0.25], [1, 1]], pen="2")
    me.train(3).do("edit", index=0, weight=0.1)
    again = learner(f"https://school.example/play/#{me.reply['link']}")
    assert (again.core.settings, again.weights) == (me.core.settings, me.weights)
    assert weights_from_script(again.train(2)) == again.weights
    again.do("reset")
    assert "weights=" not in again.reply["link"] and again.weights != me.weights


def test_a_broken_link_opens_as_far_as_it_can(learner):
    me = learner()
    reply = me.attempt("open", link="#data=moons&lr=fast")
    assert '"lr" must be a number' in reply["error"] and me.core.settings.data == "moons"
    me.train(2)
    assert "2 weights for a network of" in me.refused("open", link="weights=1,2")
    assert "notebook" in me.refused("open", link="data=given")
    assert "three numbers" in me.refused("open", link="data=drawn&points=1,2")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"hidden": "64,64,64"}, "6,000 weights"),
        ({"hidden": "1000000000"}, "1 to 64"),
        ({"hidden": "2," * 9 + "2"}, "8 at most"),
        ({"rows": "1000000"}, "20,000"),
        ({"features": ""}, "at least one input"),
        ({"lr": "nan"}, "must be a number"),
        ({"table": "abc"}, "damaged"),
        ({"loss": "cross_entropy"}, "one output"),
        ({"colour": "red"}, "no setting"),
    ],
)
def test_a_bad_setting_is_refused_and_the_run_stays(learner, changes, cause):
    assert cause in learner("rows=20").train(2).refused("set", changes=changes)


TEXTS = ["", "0", "1", "2", "3", "-1", "0.5", "1e9", "yes", "no", "2,2", "x1", "<b>", "zeros"]
TEXTS += ["step", "sign", "softmax", "relu", "hinge", "mse", "drawn", "table", "bumps", "xor"]
ACTIONS = ["step", "step", "reset", "inside", "apply", "look"]


@settings(max_examples=25)
@given(st.lists(st.tuples(*map(st.sampled_from, [list(SETTINGS), TEXTS, ACTIONS])), max_size=8))
def test_no_order_of_actions_breaks_it(learner, actions):
    me = learner("rows=12&hidden=2")
    for name, text, action in actions:
        me.attempt("set", changes={name: text})
        me.attempt(action)
    assert learner(me.do("look")["link"]).weights == me.weights


@pytest.mark.parametrize(
    "request_",
    [
        {"action": "pick", "row": -1},
        {"action": "edit", "index": 10**6, "weight": 1},
        {"action": "edit", "index": 0, "weight": math.inf},
        {"action": "draw", "places": [[1]], "pen": "0"},
        {"action": "draw", "places": [[math.inf, 0]], "pen": "0"},
        {"action": "train", "seconds": math.nan},
        {"action": "remedy", "index": 0},
        {"action": "upload", "content": "?"},
        {"action": "file", "kind": "other"},
        {"action": "diagnose"},
    ],
    ids=str,
)
def test_a_senseless_request_gets_a_message(learner, request_):
    assert learner("rows=20").refused(**request_)


def test_a_diverging_run_stops_with_finite_weights_and_can_go_on(learner):
    me = learner("data=plane&hidden=&optimizer=sgd&lr=1000&pace=fastest")
    assert any("error" in me.attempt("train", seconds=0.1) for _ in range(500))
    assert "Lower the learning rate" in me.reply["error"] and me.reply["stop"]
    assert np.isfinite(me.weights).all() and weights_from_script(me) == me.weights
    assert "lr=" in me.do("diagnose")["findings"]
    me.set(lr=0.1).do("reset")
    assert "R² 0.9" in me.train(200).reply["frame"]["scores"]


def test_a_long_run_does_not_grow(learner):
    me = learner("data=xor&hidden=2")
    sizes = [
        len(pickle.dumps(me.train(epochs).core.experiment.history())) for epochs in (600, 6000)
    ]
    assert sizes[1] < 1.5 * sizes[0] and len(me.core.experiment.journal) == 2
    curve = Curve()
    for epoch in range(0, 10**7, 2000):
        points = curve.with_point(epoch, [epoch])
    assert MOST_CURVE_POINTS / 2 <= len(points) <= MOST_CURVE_POINTS + 1
    assert (points[0][0], points[-1][0]) == (0, epoch)


def test_a_remedy_is_applied_by_one_request_and_cures(learner):
    me = learner("preset=why-not").train(300)
    before = me.weights
    assert "Apply this remedy" in me.do("diagnose")["findings"] and me.weights == before
    assert me.do("remedy", index=0)["train"] and me.core.settings.lr > 0.01
    assert (classify(me.train(1000).net, me.core.experiment.X) == me.core.experiment.y).mean() > 0.9


def test_the_perceptron_on_xor_is_given_a_hidden_layer(learner):
    me = learner("preset=perceptron-xor").train(80)
    assert "Too small" in me.do("diagnose")["findings"]
    me.do("remedy", index=0)
    assert "100% right" in me.train(500).reply["frame"]["scores"]


def test_overfitting_gets_a_remedy_that_helps_on_held_out_rows(learner):
    me = learner("preset=overfitting").train(800)
    before = score(me.core.experiment.held_out).loss
    assert "Overfitting" in me.do("diagnose")["findings"]
    if me.do("remedy", index=0)["train"]:
        me.train(800)
    assert score(me.core.experiment.held_out).loss < before / 2


def test_the_fastest_pace_moves_to_native_code_and_the_script_follows(learner):
    need("llvmlite")
    me = learner("rows=40&batch=10&pace=fastest")
    deadline = time.monotonic() + 60
    while 'backend = "native"' not in me.train(1).file("script"):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert weights_from_script(me.train(20)) == me.weights


def test_drawing_keeps_the_weights_and_the_rows_held_out(learner):
    me = learner("data=drawn&held_out=0.5").train(3)
    weights = me.weights
    me.do("draw", places=[[-1, 0]], pen="0")
    me.do("draw", places=[[0, 0.5], [0, 1], [0, 1.5]], pen="1")
    held_out = me.core.experiment.data.is_held_out.tolist()
    me.do("draw", places=[[-1, 1]], pen="0")
    assert me.core.experiment.data.is_held_out.tolist() == [*held_out, True]
    me.do("draw", places=[[0, 0.9], [-1, 1], [-1, 0]], pen="erase")
    table = me.core.experiment.data.table  # only a class with no point has a stand-in
    assert (table.columns.tolist(), table.y.tolist()) == ([[0, 0.5], [0, 1.5], [-1, 0]], [1, 1, 0])
    assert me.weights == weights


def test_the_weights_load_and_the_picture_is_svg(learner, tmp_path):
    me = learner("rows=30").train(3)
    (tmp_path / "net.json").write_text(me.file("weights"))
    X = datasets.moons()[0]
    assert (predict(load(tmp_path / "net.json"), X) == predict(me.net, X)).all()
    assert ElementTree.fromstring(me.file("picture")).tag.endswith("svg")


def test_a_hidden_control_is_left_out(learner):
    def has(me, text):
        slots = me.reply["panel"]["controls"]
        return any(text in html for name, html in slots.items() if name != "hiding")

    shown, hidden = learner("preset=xor"), learner("preset=xor&hide=lr,hidden,answers,diagnose")
    for text in ['name="lr"', "Add a layer", "<summary>Answer", "Why does it not learn?</button>"]:
        assert has(shown, text) and not has(hidden, text)


def test_a_given_network_is_trained_in_place_until_its_shape_is_changed(learner):
    net = MLP(2, [4, 1], activation="elu", output="sigmoid", seed=1)
    start = [p.data for p in net.parameters()]
    me = learner(given=describe_given(net, *datasets.circles(40))).train(5)
    assert me.net is net and weights_from_script(me) == me.weights != start
    me.do("reset")
    assert me.weights == start
    trained = me.train(2).weights
    assert me.set(hidden="3").train(2).net is not net
    assert [p.data for p in net.parameters()] == trained


def test_what_another_cell_does_to_the_network_is_seen(learner):
    net = Neuron(2, "sigmoid", seed=0)
    me = learner(given=describe_given(net, *datasets.or_gate())).train(2)
    net.b.data = 7
    assert weights_from_script(me.train(2)) == me.weights
    me.do("reset")
    assert net.b.data == 7
    net.activation = "tanh"
    assert "run this cell again" in me.refused("step")


def test_given_rows_may_be_a_data_frame_with_text_labels(learner):
    X, y = datasets.blobs(60, classes=3)
    frame = need("pandas").DataFrame({"length": 500 + 90 * X[:, 0], "mass": X[:, 1]})
    labels = need("pandas").Series(["ash", "elm", "oak"])[y]
    me = learner(given=describe_given(None, frame, labels)).train(100)
    assert me.reply["scene"]["plane"]["axes"] == ["length", "mass"]
    assert me.reply["frame"]["scores"].count("100% right") == 2


def test_what_cannot_be_shown_is_refused():
    need("anywidget")
    X, y = datasets.moons(30)
    for arguments, cause in [
        ((X, y), "both X and y"),
        ((len, X, y), "Neuron, Layer, Perceptron or MLP"),
        ((Neuron(3),), "give X and y"),
        ((MLP(2, [100, 100, 1]), X, y), "6,000 weights"),
        ((None, X, y[1:]), "30 rows"),
    ]:
        with pytest.raises((TypeError, ValueError), match=cause):
            playground(*arguments)


def test_the_perceptrons_curve_has_the_wrong_rows_after_each_row_shown(learner):
    me = learner("preset=perceptron")
    for _ in range(5):
        curve = me.train(1).reply["frame"]["curve"]
    assert curve["across"] == "rows shown"
    assert curve["series"][0]["epochs"] == [0, 1, 2, 3, 4, 5]
    assert curve["series"][0]["values"] == [3, 1, 1, 1, 3, 2]


def test_the_curve_starts_from_the_weights_as_they_were_edited(learner):
    me = learner("data=and&hidden=&start=0,0,5")
    me.do("edit", index=2, weight=0)
    values = me.train(1).reply["frame"]["curve"]["series"][0]["values"]
    assert values[0] == pytest.approx(np.log(2), rel=1e-4)


def test_a_unit_is_dead_by_the_training_rows_and_not_by_its_map(learner):
    """The first unit is above 0 only in the margin of the plane, and the second at (1, 1)."""
    me = learner("data=and&hidden=2&activation=relu&start=1,1,-2.1,1,1,-1.9,1,1,0")
    assert me.reply["frame"]["network"]["flags"] == ["", "", "dead", "", ""]


def test_a_map_shows_the_sign_and_a_unit_that_hardly_responds_looks_flat(learner):
    me = learner("data=and&hidden=1&start=40,0,-20,0.001,0")
    *_, tanh, sigmoid = map(b64decode, me.reply["frame"]["network"]["maps"])
    assert (min(tanh), max(tanh)) == (1, 255) and set(sigmoid) <= {191, 192}


def test_a_share_of_rows_is_not_rounded_up_to_all_of_them(learner):
    points = ";".join(["-1,0,0"] * 1000 + ["1,0,1"] * 999 + ["-1,1,1"])
    me = learner(f"data=drawn&points={points}&held_out=0&hidden=&start=1,0,0")
    assert "99.9% right" in me.reply["frame"]["scores"]
    assert "Training, balanced" in me.set(balance="yes").reply["frame"]["scores"]
    me.set(output="step").train(1)  # the perceptron rule has no loss to balance


def test_a_run_that_overfits_is_never_said_to_look_fine(learner):
    findings = learner("preset=overfitting").train(300).do("diagnose")["findings"]
    assert "overfit" in findings.lower() and "Nothing looks wrong" not in findings


def test_a_link_whose_table_was_cut_short_says_so(learner):
    assert "cut short" in learner().refused("open", link="data=table&table=eJxL1EniMtQx")
