"""The layout of sequence diagrams, and their SVG and PlantUML."""

from itertools import combinations
from random import Random
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engines.core import Source
from engines.interactions import Box, Label, Stroke, lay_out, load_model, plantuml_text, svg_text
from engines.interactions.drawing.shapes import text_width

LABELLED = "@lifeline{a; b; a_very_long_lifeline} @gate{g} @message{m; a_message_with_a_long_name}"
WITH_DATA = "@lifeline{a; b; c} @variable{x: Integer; t: Clock} @message{m(Integer); s(String)}"
ARROWS = [
    *("{0} -- {3} -> {1}", "{0} -- {3} ->|", "{3} -> {0}", "{3} -> ({0}, {1})", "o"),
    *("{0} -- {3} -> ({1}, {2})", "{0} -- <synch>{3} -> {1}", "g -- {3} -> {0}", "{0} -- {3} -> g"),
]
OPERATORS = ["seq", "strict", "par", "alt", "coreg(a, b)", "sync{a!m, b?m}"]
LOOPS = ["loopX", "loopH", "loopW", "loopP", "loopC(a, a_very_long_lifeline)"]
GUARDED = (
    "scope{x}([x > 1000000000000; t < 2]a{x := x - 1; reset t} -- m(x + 1) -> "
    "(b[$0 < 900000000000000]{x := $0}, c{x := 1000000000000000000}))"
)


def model_of(term, signature=LABELLED):
    return load_model(Source("m.hsf", f"{signature}\n{term}"))


def random_term(chance, depth, around=""):
    """No operator is directly inside itself, where it would be merged."""
    if chance.random() * 4 > depth:
        names = chance.choices(["a", "b", "a_very_long_lifeline"], k=3)
        message = chance.choice(["m", "a_message_with_a_long_name"])
        return chance.choice(ARROWS).format(*names, message)
    operator = chance.choice([each for each in OPERATORS + LOOPS if each != around])
    count = 1 if operator in LOOPS else chance.randint(2, 3)
    return (
        f"{operator}({', '.join(random_term(chance, depth - 1, operator) for _ in range(count))})"
    )


def labels(shapes):
    return [shape for shape in shapes if isinstance(shape, Label)]


def inside(inner, outer):
    return outer.holds(inner.left, inner.top) and outer.holds(inner.right, inner.bottom)


def assert_tidy(diagram):
    """No two texts overlap, and a figure lies in exactly the frames whose text holds its own."""
    shapes = [*diagram.heads, *(shape for figure in diagram.figures for shape in figure.shapes)]
    boxes = [Box.around(each.x, each.y, text_width(each.text), 12) for each in labels(shapes)]
    sheet = Box(0, 0, diagram.width, diagram.height)
    assert all(inside(box, sheet) for box in boxes)
    for one, other in combinations(boxes, 2):
        apart = one.right <= other.left or other.right <= one.left
        assert apart or one.bottom <= other.top or other.bottom <= one.top
    for earlier, later in combinations(diagram.figures, 2):
        if earlier.is_frame:
            nested = earlier.span.start <= later.span.start < earlier.span.end
            assert inside(later.box, earlier.box) == nested


@given(st.integers(0, 10**6))
def test_every_term_is_drawn_tidily_and_in_the_order_of_its_text(seed):
    term = random_term(Random(seed), 4)
    diagram = lay_out(model_of(term))
    assert_tidy(diagram)
    arrows = [each for each in diagram.figures if not each.is_frame and "->" in each.span.text]
    assert len(arrows) == term.count("->")
    assert sorted(arrows, key=lambda arrow: arrow.box.top) == sorted(arrows, key=lambda a: a.span)
    for arrow in arrows:
        left, top, right, bottom = arrow.box
        assert diagram.figure_at((left + right) / 2, (top + bottom) / 2) is arrow
        assert diagram.figures_of("m.hsf", arrow.span.start + 1) == [arrow]
    frames = [each for each in diagram.figures if each.is_frame]
    assert len(frames) == sum(term.count(word + "(") for word in [*OPERATORS[1:], *LOOPS])
    ElementTree.fromstring(svg_text(diagram))


@pytest.mark.parametrize(
    ("term", "tips"),
    [
        ("a -- m -> b", {("b", "right")}),
        ("b -- m -> a", {("a", "left")}),
        ("a -- m -> a", {("a", "left")}),
        ("m -> (a, b)", {("a", "right"), ("b", "right")}),
        ("a -- m -> (g, b)", {("g", "left"), ("b", "right")}),
        ("a -- m ->|", {(None, "right")}),
    ],
)
def test_arrowheads_touch_the_receivers(term, tips):
    diagram = lay_out(model_of(term))
    names = {head.x: head.text for head in labels(diagram.heads)}
    strokes = [shape for shape in diagram.figures[0].shapes if isinstance(shape, Stroke)]
    heads = [stroke.points for stroke in strokes if len(stroke.points) == 3]
    assert {
        (names.get(x), "right" if x > back else "left") for (back, _), (x, _), _ in heads
    } == tips


def test_guards_and_assignments_stand_on_their_lifeline_around_the_arrow():
    diagram = lay_out(model_of(GUARDED, WITH_DATA))
    assert_tidy(diagram)
    names = {head.x: head.text for head in labels(diagram.heads)}
    texts = [labels(figure.shapes)[0] for figure in diagram.figures]
    assert [(text.text[:7], names.get(text.x)) for text in texts if "m(" not in text.text] == [
        ("scope x", None),
        ("[x > 10", "a"),
        ("[t < 2]", "a"),
        ("x := x ", "a"),
        ("reset t", "a"),
        ("[$0 < 9", "b"),
        ("x := $0", "b"),
        ("x := 10", "c"),
    ]
    assert texts[3].text == "m(x + 1)" and texts[2].y < texts[3].y < texts[4].y
    [guard] = diagram.figures_of("m.hsf", len(WITH_DATA) + 1 + GUARDED.index("t < 2") + 1)
    assert guard.span.text == "t < 2"


def test_a_limit_on_arrows_is_stated_in_the_diagram():
    diagram = lay_out(model_of(f"par({', '.join(['a -- m -> b'] * 3000)})"), most_arrows=10)
    assert (len(diagram.figures), diagram.arrows_left_out) == (11, 2990)
    assert "and 2,990 more arrows" in svg_text(diagram)


def test_a_model_without_arrows_is_drawn():
    assert [label.text for label in labels(lay_out(model_of("o")).heads)] == ["a"]


def test_text_stays_text():
    model = model_of('a -- s("<b>&amp; **x** %getenv(HOME) \\n\x07\n@enduml") -> b', WITH_DATA)
    texts = [element.text for element in ElementTree.fromstring(svg_text(lay_out(model)))]
    assert 's("<b>&amp; **x** %getenv(HOME) \\n\ufffd @enduml")' in texts
    line = plantuml_text(model).splitlines()[-2]
    assert line.startswith('p1 ->> p2 : s("<U+003C>b><U+0026>amp; <U+002A>*x<U+002A>* <U+0025>get')
    assert "\\" not in line


def test_plantuml_has_every_operator_and_end():
    term = "seq(alt(g -- m -> a, o), loopW(coreg(a)(m -> b, a -- <synch>m -> (a, b))), b -- m ->|)"
    assert plantuml_text(model_of(term)).splitlines() == [
        "@startuml",
        "hide footbox",
        'boundary "g" as p1',
        'participant "a" as p2',
        'participant "b" as p3',
        "alt",
        "  p1 ->> p2 : m",
        "else",
        "  |||",
        "end",
        "group loopW",
        "  group coreg a",
        "    ?->> p3 : m",
        "  else",
        "    p2 -> p2 : «synch» m",
        "    p2 -> p3 : «synch» m (same emission)",
        "  end",
        "end",
        "p3 ->>? : m",
        "@enduml",
    ]


def test_the_command_writes_or_prints_both_formats(cli, tmp_path):
    (tmp_path / "s.hsf").write_text(WITH_DATA, encoding="utf-8")
    (tmp_path / "i.hif").write_text(GUARDED, encoding="utf-8")
    files = tmp_path / "s.hsf", tmp_path / "i.hif"
    svg, plantuml = tmp_path / "out.SVG", tmp_path / "out.puml"
    result = cli("draw", *files, "--out", svg, "--out", plantuml, "--json")
    assert (result.code, result.json["files"]) == (0, [str(svg), str(plantuml)])
    assert cli("draw", *files).out == svg.read_text(encoding="utf-8")
    assert cli("draw", *files, "--format", "plantuml").out == plantuml.read_text(encoding="utf-8")
    assert "rnote over p1 : [t < 2]" in plantuml.read_text(encoding="utf-8")
    refused = cli("draw", *files, "--out", tmp_path / "out.png")
    assert refused.code == 2 and "must end in .svg or .puml" in refused.err
