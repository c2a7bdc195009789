import pytest

from wiki_pipeline import markup, parse
from wiki_pipeline.errors import Unreadable
from wiki_pipeline.parse.structure import from_markdown
from wiki_pipeline.settings.limits import Limits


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


@pytest.mark.parametrize("text", ["# 鉴权服务\n", "# 配置\n\n默认值为 30 秒。\n", "# Сервис\n\nОн проверяет токены.\n"])
def test_a_stray_byte_is_named_and_does_not_garble_the_file(text):
    with pytest.raises(Unreadable, match="save it as UTF-8"):
        parse.read(text.encode().replace(b"\n", b"\x92\n", 1), ".md", Limits())


@pytest.mark.parametrize("text", ["BM25 ranks words.\n", "ID3 tags\n", "\x1b[32mok\x1b[0m\n"])
def test_text_that_begins_like_a_binary_file_is_text(text):
    assert parse.read(text.encode(), ".txt", Limits()).text == text


@pytest.mark.parametrize(
    "fields",
    [
        "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(30)),
        "a0: &a0 {x: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(30)),
        f"a: &a {'x' * 2000}\nb: [{'*a, ' * 600}]\n",
    ],
    ids=["lists", "merges", "text"],
)
def test_aliases_in_front_matter_cannot_stand_for_too_much(fields):
    assert "it stands for more than" in from_markdown(f"---\n{fields}---\n").notices[0]


def test_a_small_text_cannot_stand_for_a_vast_table_or_vast_headings():
    document = from_markdown("# " + "long " * 500 + "\n## Under it\n")
    assert [len(heading) for heading in document.sections[1].heading_path] == [499, 8]
    for text in ("|a" * 500 + "\n|-|\n" + "|b\n" * 500, "<table>" + "<td>a" * 500 + "<tr><td>b" * 500 + "</table>"):
        (table,) = markup.blocks(text)
        assert len(table.header) == 64
        assert sum(cell.text.count("a") for cell in table.header) == 500


@pytest.mark.parametrize("space", ["\xa0", "\u3000"])
def test_a_heading_may_have_another_kind_of_space(space):
    document = from_markdown(f"#{space}Queue\n\nOne.\n##{space}Limits\n\nTwo.\n")
    assert [section.heading_path for section in document.sections] == [("Queue",), ("Queue", "Limits")]
