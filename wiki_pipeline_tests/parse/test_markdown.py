import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wiki_pipeline import parse
from wiki_pipeline.errors import Unreadable
from wiki_pipeline.parse.structure import from_markdown
from wiki_pipeline.settings.limits import Limits

PIECES = [
    *(
        "\n",
        "\n",
        "\n\n",
        " ",
        "    ",
        "\t",
        "word",
        "中文。",
        "\u3000",
        "# ",
        "## ",
        "- ",
        "1. ",
        "> ",
        "```",
        "---",
        "===",
    ),
    *("| a | b |", "|-|-|", ":::note", ":::", "!!! tip", '=== "t"', "[!NOTE]", "<!--", "-->", "![a](b)"),
    *("<table><tr><td>", "</table>", '<Tab label="x">', "</Tab>", "<h2>h</h2>", "{{< x >}}", "{note}", "`"),
]


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_sections_tile_any_text_and_chunks_lie_inside_them_in_order(text):
    position = 0
    for section in from_markdown(text).sections:
        assert section.char_start == position
        for chunk in section.chunks:
            assert position <= chunk.char_start < chunk.char_end <= section.char_end
            position = chunk.char_end
        position = section.char_end
    assert position == len(text)


def test_headings_nest_and_only_content_is_chunked():
    text = "+++\ntitle = 'Queue'\n+++\n<!-- x -->\n# A ![ci](b.svg) {#a}\n\n"
    text += "One.\n\nTwo.\n\n## B\n\n```go\nx\n```\n"
    document = from_markdown(text)
    assert document.title == "Queue"
    assert [section.heading_path for section in document.sections] == [(), ("A",), ("A", "B")]
    chunks = [chunk for section in document.sections for chunk in section.chunks]
    assert [(text[chunk.char_start : chunk.char_end], chunk.code_language) for chunk in chunks] == [
        ("One.\n\nTwo.", None),
        ("```go\nx\n```", "go"),
    ]


def test_a_huge_table_is_cut_by_rows_under_its_header():
    text = "| k | v |\n|---|---|\n" + "\n".join(f"| key{row} | value |" for row in range(2000))
    chunks = from_markdown(text).sections[0].chunks
    assert "\n".join(text[chunk.char_start : chunk.char_end] for chunk in chunks) == text
    assert {text[slice(*chunk.header)] for chunk in chunks[1:]} == {"| k | v |\n|---|---|"}


@pytest.mark.parametrize(
    "text",
    [
        "---\ntitle: a: b\nvisibility: confidential\n---\n",
        "---\nvisibility: confidential\n\n# Never closed\n",
        "---\nvisibility:confidential\n---\n",
        "---\nvisibility: confidential\nvisibility: public\n---\n",
        "<!-- licence -->\n---\nvisibility: confidential\n---\n",
    ],
)
def test_a_restriction_that_cannot_be_read_fails_the_document(text):
    with pytest.raises(Unreadable, match="visibility"):
        from_markdown(text)


def test_other_broken_front_matter_costs_only_a_notice():
    document = from_markdown("---\ntitle: Queue: a guide\n---\nText.\n")
    assert document.title == "Queue: a guide"
    assert "line 2" in document.notices[0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
@pytest.mark.parametrize("text", ["# 鉴权服务\n", "# 配置\n\n默认值为 30 秒。\n"])
def test_a_short_file_reads_alike_in_any_encoding(text, encoding):
    document = parse.read(text.replace("\n", "\r\n").encode(encoding), ".md", Limits())
    assert (document.text, document.language) == (text, "zh")
