import re

import pytest

from pcreport.document.render import render_document
from pcreport.document.style import HouseStyle
from pcreport.errors import InputError

PAGE = """{% extends "layout.html.j2" %}
{% block body %}
{% call section("first", "First") %}
<p>See {{ ref("table-b") }}{{ see("second") }}{{ see("empty") }}.</p>{% endcall %}
{% call section("empty", "Empty") %} {% endcall %}
{% call section("second", "Second") %}
{{ table("a", "A", [{"x": title}], [column("X", "x")]) }}
{{ table("b", "B", [{"x": 1}], [column("X", "x", "number")]) }}
{% endcall %}
{% endblock %}
{% block appendices %}{% call section("last", "Last") %}<p>End.</p>{% endcall %}{% endblock %}
"""


def render(page=PAGE, context=None, files=None, **style):
    overrides = {"model.html.j2": page} | (files or {})
    return render_document(
        "model.html.j2", {"title": "T"} | (context or {}), HouseStyle(overrides=overrides, **style)
    )


def outline(document):
    return [(e.kind, e.number, e.id) for e in document.exhibits if e.kind != "Table"]


def text(document):
    return re.sub("<[^>]*>", "", document.html.partition("<body>")[2]).replace("\u00a0", " ")


def test_an_empty_section_takes_no_number_and_references_run_forward():
    document = render()
    assert outline(document) == [
        ("Section", "1", "first"),
        ("Section", "2", "second"),
        ("Appendix", "A", "last"),
    ]
    assert "See Table 2 (Section 2)." in text(document)


def test_an_omitted_section_leaves_no_dead_link():
    document = render(omit=("second",))
    assert 'href="#second"' not in document.html
    assert 'href="#table-b"' not in document.html


def test_added_sections_follow_their_anchor_even_when_it_is_omitted():
    added = [
        {"id": "mine", "title": "Mine", "html": "text", "after": "first"},
        {"id": "end", "title": "End", "html": "text", "after": None},
    ]
    document = render(context={"added_sections": added}, omit=("first",))
    assert [id for _, _, id in outline(document)] == ["mine", "second", "end", "last"]


def test_text_stays_text():
    html = render(context={"title": "<b>{{ 7 * 7 }}</b><!--ref first-->"}).html
    assert "<b>" not in html
    assert html.count("&lt;b&gt;{{ 7 * 7 }}&lt;/b&gt;&lt;!--ref first--&gt;") == 3


def test_a_sentence_can_be_overridden():
    files = {"sentences/limitations.yaml": "association: Our words on {{ title }}."}
    assert "Our words on T." in render('{{ say("limitations.association") }}', files=files).html


@pytest.mark.parametrize(
    ("page", "files", "message"),
    [
        ("\n{{ title.__class__.__mro__ }}", {}, r"model.html.j2, line 2: .*unsafe"),
        ("{{ control.append(1) }}", {}, "unsafe"),
        ("{{ titel }}", {}, "line 1: 'titel' is undefined"),
        ("\n\n{% if %}", {}, "model.html.j2, line 3"),
        ('{% include "../pyproject.toml" %}', {}, "model.html.j2, line 1"),
        ("", {"sentences/limitations.yaml": "asociation: x"}, "Did you mean 'association'"),
        ("", {"sentences/limitations.yaml": "association: {{ x }} y"}, "line 1: this is not valid YAML"),
        (
            '{{ say("limitations.association") }}',
            {"sentences/limitations.yaml": "association: a {{ nothing }}"},
            "limitations.yaml, association: 'nothing' is undefined",
        ),
    ],
)
def test_a_faulty_override_is_named(page, files, message):
    with pytest.raises(InputError, match=message):
        render(page, files=files)
