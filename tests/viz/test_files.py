import io
import subprocess
import sys
import warnings
import xml.etree.ElementTree as ET
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor

import pytest
from pictures import SVG, backward, elements, small_net, texts, xor_loss
from support import need, need_program

from micrograd_mlp import Value
from micrograd_mlp.viz import draw
from micrograd_mlp.viz.diagram.marks import Drawing, Part, Rect, Run, Text
from micrograd_mlp.viz.diagram.render import png_pdf
from micrograd_mlp.viz.diagram.render.png_pdf import to_pdf, to_png

LABELS = [
    *("w_{1}", "x<0", "a->b", "|w|", "\\Nu", "end\\", '"q"', "<b>x</b>", "</svg><script>"),
    *("&amp;", "θ₁", "$x^$", "]]>", "a  b", "\\n\\G", "{a|b}", "重み"),
]


def laid_out_by_graphviz(picture):
    svg = need("pygraphviz").AGraph(string=picture.dot.source).draw(format="svg", prog="dot")
    return ET.fromstring(svg)


@pytest.mark.parametrize("label", LABELS)
def test_labels_are_shown_as_typed(label):
    picture = draw(Value(1.0, label=label).tanh())
    assert label in texts(picture)
    assert "<script" not in picture.svg
    theirs = [
        text.text.replace("\xa0", " ") for text in laid_out_by_graphviz(picture).iter(f"{SVG}text")
    ]
    assert label in theirs


def test_a_label_on_a_weight_is_text_too():
    net = small_net()
    net.parameters()[0].label = "<i>&\\N"
    assert any(text.startswith("<i>&\\N = ") for text in texts(draw(net)))
    theirs = [text.text for text in laid_out_by_graphviz(draw(net)).iter(f"{SVG}text")]
    assert any(text.startswith("<i>&\\N ") for text in theirs)


def test_control_characters_and_very_long_labels_leave_the_svg_well_formed():
    picture = draw(Value(1.0, label="a\x00b\nc\ud800\uffff") + Value(2.0, label="x" * 20_000))
    assert {"a\ufffdb c\ufffd\ufffd", "x" * 39 + "…"} <= set(texts(picture))


@pytest.mark.parametrize("level", ["scalar", "neuron", "layer"])
def test_graphviz_finds_the_same_boxes_and_edges_in_the_dot(level):
    picture = draw(xor_loss(small_net()), level)
    assert isinstance(picture.dot, need("graphviz").Digraph)
    kinds = [group.get("class") for group in laid_out_by_graphviz(picture).iter(f"{SVG}g")]
    for kind in ("node", "edge", "cluster"):
        assert kinds.count(kind) == len(elements(picture, kind))


@pytest.mark.parametrize(
    ("name", "start"),
    [("g.svg", b"<svg"), ("g.PNG", b"\x89PNG"), ("g.pdf", b"%PDF"), ("a.b.dot", b"digraph")],
)
def test_save_writes_one_file_quietly(tmp_path, capfd, recwarn, name, start):
    y = backward(sum(Value(1.0, label=label) for label in ("$x^$", "θ₁", "重み")))
    path = draw(y).save(str(tmp_path / name))
    assert list(tmp_path.iterdir()) == [path] == [tmp_path / name]
    assert path.read_bytes().startswith(start)
    assert capfd.readouterr() == ("", "") and not recwarn


def test_a_png_has_each_box_where_the_svg_has_it(tmp_path):
    picture = draw(backward(small_net()([1, 0])))
    pixels = need("matplotlib.image").imread(picture.save(tmp_path / "g.png"))
    assert pixels.shape[:2] == (2 * picture.height, 2 * picture.width)
    paper = elements(picture, "paper")[0].find(f"{SVG}rect")
    for node in elements(picture, "node"):
        rect = node.find(f"{SVG}rect")
        x, y = (float(rect.get(side)) - float(paper.get(side)) for side in "xy")
        colour = pixels[round(2 * (y + 3)), round(2 * (x + 20)), :3]
        assert "#" + bytes(round(255 * c) for c in colour).hex() == rect.get("fill")


def test_save_refuses_a_name_that_it_cannot_write(tmp_path):
    picture = draw(Value(1.0))
    for name, message in (("g.jpg", r"\.svg, \.png, \.pdf or \.dot"), ("no/g.svg", "folder")):
        with pytest.raises(ValueError, match=message):
            picture.save(tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_a_picture_shows_itself_in_a_notebook():
    picture = draw(Value(1.0))
    assert picture._repr_svg_() == picture.svg and " id=" not in picture.svg


def test_a_notebook_gets_a_png_and_a_pdf_for_its_exports_if_there_is_matplotlib(monkeypatch):
    picture = draw(Value(1.0))
    bundle = picture._repr_mimebundle_(include=None, exclude=None)
    assert picture.svg in bundle["text/html"]
    assert b64decode(bundle["image/png"]).startswith(b"\x89PNG")
    assert b64decode(bundle["application/pdf"]).startswith(b"%PDF")
    huge = picture.with_drawing(picture.drawing._replace(bounds=Rect(0, 0, 50_000, 50_000)))
    assert len(huge._repr_mimebundle_()["application/pdf"]) < 50_000
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert list(picture._repr_mimebundle_()) == ["text/html"]


@pytest.mark.parametrize("anchor", ["start", "middle", "end"])
@pytest.mark.parametrize("kind", ["png", "pdf"])
@pytest.mark.parametrize("room", [200, 60])
def test_text_in_several_runs_is_set_as_it_would_be_in_one(monkeypatch, kind, anchor, room):
    monkeypatch.setattr(png_pdf, "width_of", lambda runs: room)  # 60 is too little for this font

    def inked_columns(*runs):
        text = Text(150, 20, list(map(Run, runs)), anchor)
        drawing = Drawing(Rect(0, 0, 300, 40), [Part("text", [text])], "")
        if kind == "png":
            png = to_png(drawing)
        else:
            command = [need_program("pdftoppm"), "-png", "-r", "144"]
            png = subprocess.run(command, input=to_pdf([drawing]), capture_output=True).stdout
        pixels = need("matplotlib.image").imread(io.BytesIO(png))
        columns = (pixels[..., 0] < 0.6).any(axis=0).nonzero()[0] / 2
        return columns[0], columns[-1]

    first, last = inked_columns("H ", "= 10", " ", "+ H")
    assert (first, last) == pytest.approx(inked_columns("H = 10 + H"), abs=1)
    at = {"start": first, "middle": (first + last) / 2, "end": last}[anchor]
    assert at == pytest.approx(150, abs=2.5) and 55 < last - first < room + 1


def test_threads_save_the_same_png_and_change_no_global_setting():
    matplotlib, drawing = need("matplotlib"), draw(backward(small_net()([1, 0]))).drawing
    expected = to_png(drawing)
    settings = {"savefig.bbox": "tight", "text.usetex": True, "figure.facecolor": "black"}
    with matplotlib.rc_context(settings), ThreadPoolExecutor(4) as pool:
        before, filters = matplotlib.rcParams.copy(), list(warnings.filters)
        assert set(pool.map(to_png, [drawing] * 8)) == {expected}
        assert matplotlib.rcParams == before and warnings.filters == filters


def test_a_pdf_has_a_page_for_each_drawing_with_its_text():
    pdf = to_pdf(draw(Value(number, label="∂θ")).drawing for number in (125.0, -250.0))
    command = [need_program("pdftotext"), "-", "-"]
    first, second, _ = subprocess.run(command, input=pdf, capture_output=True).stdout.split(b"\f")
    assert "125" in first.decode() and "−250" in second.decode() and "∂θ" in second.decode()
