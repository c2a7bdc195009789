import pytest
from lxml import html

from wiki_pipeline.web.excerpts import excerpt, lines
from wiki_pipeline.web.markdown import Mark, Writer


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "<img src=x onerror=alert(1)> <b onclick='alert(1)'>b</b>",
        "[a](javascript:alert(1)) [b](JaVa&#83;cript:alert(1)) <javascript:alert(1)> [c](//example.com)",
        "![a](https://example.com/a.png) ![b](data:image/png;base64,AA==) ![c](/images/c.png)",
        '```"><script>\n</pre><script>alert(1)</script>\n```',
        "</div></main><iframe src=x></iframe><style>a{}</style><form>",
    ],
)
def test_a_sources_text_runs_and_fetches_nothing(text):
    tree = html.fragment_fromstring(Writer(resolve=lambda target: target).block(text), create_parent="div")
    assert {element.tag for element in tree.iter()} <= {"div", "p", "a", "span", "pre", "code"}
    assert {name for element in tree.iter() for name in element.attrib} <= {"class", "href", "tabindex"}
    assert all(address.startswith("https://") for address in tree.xpath("//@href"))


def test_a_tag_left_open_ends_with_its_block_and_a_placeholder_stays_visible():
    assert Writer().inline("<b>use <host>") == "<b>use &lt;host&gt;</b>"


def test_only_real_citations_become_links():
    written = Writer({"[1]": Mark("/source/a", "a.md")}).inline("`x[1]` [2] y[1]")
    assert written == '<code>x[1]</code> [2] y<a class="cite" href="/source/a" title="a.md">1</a>'


def test_a_heading_skips_no_level():
    writer = Writer()
    assert writer.block("## A\n\n##### B") == '<h2 id="a">A</h2>\n<h3 id="b">B</h3>\n'
    assert [heading.level for heading in writer.contents()] == [2, 3]


def test_a_data_address_is_never_a_link():
    assert "href" not in Writer(resolve=lambda _: "data:text/html,a").inline("[a](a.md)")


def test_a_span_over_lines_is_marked_exactly():
    text = "a <b>\nc & d\ne"
    marked = [line.html for line in lines(text, 0, len(text), 2, 7)]
    assert marked == ['a <mark id=":cited">&lt;b&gt;</mark>', "<mark>c</mark> &amp; d", "e"]


def test_an_excerpt_marks_inflected_and_chinese_words():
    assert (
        excerpt("It `<i>` retries. 访问令牌的", "retry 令牌")
        == "It &lt;i&gt; <mark>retries</mark>. 访问<mark>令牌</mark>的"
    )


def test_an_excerpt_prefers_an_identifier_to_its_parts():
    text = "Set token_ttl here. " + "Other words. " * 30 + "A token, more tokens and a ttl."
    assert excerpt(text, "token_ttl").startswith("Set <mark>token</mark>_<mark>ttl</mark> here.")
