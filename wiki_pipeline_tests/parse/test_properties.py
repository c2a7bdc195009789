"""What holds for any input to the parsers that we wrote. `seeded.py` turns these tests into a fuzzing run."""

import csv
import html
import io
import json
import re

import msgspec
import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st

from wiki_pipeline import markup, parse
from wiki_pipeline.compiler.extraction import sections_of
from wiki_pipeline.errors import Unreadable, WikiError
from wiki_pipeline.extract.rules import RuleExtractor
from wiki_pipeline.parse.readers.draft import Draft
from wiki_pipeline.parse.readers.pdf import reading_order
from wiki_pipeline.parse.readers.spreadsheets.grid import add_grid
from wiki_pipeline.parse.structure import from_markdown
from wiki_pipeline.parse.warehouse import layout
from wiki_pipeline.settings.limits import Limits
from wiki_pipeline.text.path_patterns import matcher
from wiki_pipeline.vocabulary import Vocabulary
from wiki_pipeline_tests.seeded import cases, joined, texts

SPACES = ["\n", "\n", "\n\n", " ", "    ", "\t", "\u3000", "\xa0", "\x0c", "\u2028", "\0"]
INLINES = [*"`*_[]()<>|\\&:.!\"'{}", "word", "中文。", "`a_b`", "**", "![a](b)", "[a](b)", "[r]", "&amp;", "http://a.b"]
MARKDOWN = [
    *SPACES,
    *INLINES,
    *("# ", "## ", "- ", "1. ", "> ", "```", "~~~", "---", "===", "\n- ", "\n  - ", "\n> ", "\n# ", "[r]: x\n"),
    *("| a | b |", "|-|-|", "\n| Name | Default |\n|-|-|\n", ":::note", ":::", "!!! tip", '=== "t"', "[!NOTE]"),
    *("<!--", "-->", "<table><tr><td>", "<tr>", "<td rowspan=2 colspan=2>", "</table>", "<pre>", "</pre>"),
    *('<Tab label="x">', "</Tab>", "<Warning>", "</Warning>", "<h2>h</h2>", "{{< x >}}", "{% x %}", "{note}"),
    *("Relay is a service that calls Ledger", " (default: 5)", "GET /a", "Warning: ", "## Options\n", "```yaml\n"),
]
FIELDS = [*"\n :=-[]{},#|>'\"", "\n  ", "a", "title", "date", "2026-02-30", "&x ", "*x", "<<", "!!bool ", '"\\ud83d"']
HTML = [
    *("word", "x", " ", "\n", "*", "`", "|", "# ", "1. ", "&lt;", "&#0;", "&#xd800;", "\ue0f0", "<br>", "<!--"),
    *(f"<{slash}{tag}>" for tag in ("p", "ul", "li", "dl", "dt", "dd", "pre", "code", "h1") for slash in ("", "/")),
    *(f"<{slash}{tag}>" for tag in ("table", "tr", "td", "th", "a", "div", "blockquote") for slash in ("", "/")),
    *('<ol start="7">', '<a href="b c">', '<a href="#">', '<img alt="[a" src="b">', "<td rowspan=3 colspan=0>"),
    *('<div class="note">', '<p class="title">', "<summary>", "<main>", "<nav>", "<caption>", "<tbody>", "<body>"),
    *('<div role="tablist"><b role="tab">', '<div role="tabpanel">', "<div hidden>", "<title>"),
]
RST = [*"\n *`|:_\\", "\n\n", "\n  ", "word", "- ", "\n- ", "**b**", "\n====\n", "::", ":a: ", ":ref:`a <b>`", " : "]
RST += [f"\n.. {name}:: " for name in ("note", "option", "code-block", "list-table", "versionadded", "image", "tab")]
CSV = [
    *'\n,;\t|" \0',
    "\n\n",
    "a",
    "1",
    "sep=",
    "table_name,column_name,data_type\n",
    "question,sql\n",
    "select a from t",
]
SQL = [
    *" \n;,().'\"`*",
    *("a", "s.t ", "int ", "--", "/*", "*/", "$$", "\nGO\n", "create table t (a int, b text);", "use "),
    *("create table ", "create view v as ", "alter table t ", "add column ", "drop column ", "rename to ", "rename "),
    *("comment on column ", "comment on table ", "is 'x'", "is null", "primary key ", "references ", "drop table "),
    *("select a from t ", "select ", "join u using (a) ", "where a = 1 ", "with t as (select * from t) ", "union "),
]
KEYS = ["sql", "question", "tables", "dialect", "table_name", "column_name", "data_type", "ordinal_position"]
VALUES = st.sampled_from([None, 1, "", "a", "\ud83d", "select a from t", "duckdb", ["t", 1], {"a": 1}])
WORDS = joined([*INLINES, " ", ",", ";", "#", "-", "1", "~", "%"], 6).map(lambda text: " ".join(text.split()))

EXTRACTOR = RuleExtractor(Vocabulary())


def read(text, suffix):
    """The document, once it is seen to be sound. None if it was refused with a cause, and not by a crash."""
    try:
        document = parse.read(text.encode(), suffix, Limits())
    except Unreadable as error:
        assert error.__cause__ is None
        return None
    assert msgspec.json.decode(msgspec.json.encode(document), type=type(document)) == document
    position = 0
    for section in document.sections:
        assert section.char_start == position
        for chunk in section.chunks:
            assert position <= chunk.char_start < chunk.char_end <= section.char_end
            position = chunk.char_end
        position = section.char_end
    assert position == len(document.text)
    return document


def cells(markdown):
    (table,) = [block for block in markup.blocks(markdown) if block.kind == "table"]
    return [[markup.inline(cell.text) for cell in row] for row in (table.header, *table.rows)]


def assert_nested(blocks, start, end):
    for block in blocks:
        assert start <= block.start <= block.end <= end
        assert_nested(block.children, block.start, block.end)
        assert {len(row) for row in block.rows} <= {len(block.header)}
        start = block.end


@cases(80)
@given(texts(MARKDOWN))
def test_markdown_is_tiled_by_sections_and_its_claims_cover_each_paragraph(text):
    if document := read(text, ".md"):
        for section in sections_of(document):
            claims = EXTRACTOR.extract(section)
            assert all(0 <= claim.char_start < claim.char_end <= len(section.text) for claim in claims)
            covered = {at for claim in claims for at in range(claim.char_start, claim.char_end)}
            for block in markup.blocks(section.text):
                if block.kind == "paragraph":
                    assert {
                        found.start() for found in re.compile("word").finditer(section.text, block.start, block.end)
                    } <= covered


@cases(80)
@given(texts(MARKDOWN))
@example("<h2>h</h2>\x0c")
def test_blocks_and_links_lie_where_they_say(text):
    assert_nested(markup.blocks(text), 0, len(text))
    assert all(0 <= link.start < link.end <= len(text) for link in markup.links(text))
    assert "word" in markup.clean(text) or "word" not in markup.plain(text)


@cases(25)
@given(st.lists(st.lists(WORDS, min_size=2, max_size=2), min_size=1, max_size=3))
def test_a_written_table_reads_back_cell_for_cell(rows):
    assert cells(markup.table(["h", "i"], [[markup.escape(cell) for cell in row] for row in rows]))[1:] == rows


@cases(30)
@given(st.sampled_from(["---\nvisibility: confidential\n", "+++\nvisibility = 'confidential'\n"]), texts(FIELDS))
def test_front_matter_keeps_its_restriction_or_fails_the_document(opening, fields):
    text = f"{opening}{fields}\n{opening[:3]}\nText.\n"
    if document := read(text, ".md"):
        assert document.front_matter["visibility"] not in (None, "", "public", "internal")


@cases(30)
@given(st.dictionaries(st.sampled_from("abc"), WORDS | st.integers(0, 9) | st.lists(WORDS, max_size=2), min_size=1))
def test_front_matter_reads_back(fields):
    assert from_markdown(f"---\n{yaml.safe_dump(fields)}---\n").front_matter == fields


@cases(30)
@given(texts(HTML))
@example("<dl><dt><pre>word</pre>1")
@example("<h1><main>word")
@example('<a href="b">word<tbody><a href="#">')
def test_any_html_is_read_without_a_trace_of_our_markers(page):
    if document := read(page, ".html"):
        assert "\ue0f0" not in document.text and "\ue0f1" not in document.text


@cases(30)
@given(st.sampled_from(["<p>{}</p>", "<ul><li>{}</li></ul>", "<blockquote>{}</blockquote>"]), WORDS)
def test_text_in_html_stays_text(frame, words):
    text = f"a{words}".strip()
    assert markup.plain(read(frame.format(html.escape(text)), ".html").text) == text


@cases(10)
@given(texts(RST))
def test_any_restructured_text_is_read(source):
    if document := read(source, ".rst"):
        assert "System Message" not in document.text


@cases(30)
@given(texts(CSV))
def test_any_csv_is_read_or_refused(text):
    if (document := read(text, ".csv")) and document.kind == "prose":
        assert {block.kind for block in markup.blocks(document.text)} <= {"paragraph", "table", "list"}


@cases(30)
@given(st.sampled_from(",;\t|"), st.lists(st.lists(WORDS.filter(bool), min_size=3, max_size=3), min_size=1, max_size=3))
def test_csv_reads_back_with_any_separator(separator, rows):
    rows, file = [["name", "type", "note"], *rows], io.StringIO()
    csv.writer(file, delimiter=separator).writerows(rows)
    assert cells(read(file.getvalue(), ".csv").text) == rows


@cases(25)
@given(st.lists(st.lists(st.sampled_from(["", "", "x", "7"]), max_size=3), max_size=9))
def test_a_grid_keeps_every_cell_once(rows):
    draft = Draft()
    add_grid(draft, rows)
    assert [letter for letter in draft.markdown() if letter in "x7"] == [cell for row in rows for cell in row if cell]


@cases(25)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 9), st.sampled_from([5, 60, 125, 400])), max_size=40))
def test_a_pdf_page_keeps_every_word_once(places):
    words = [
        reading_order.Word(f"w{number};", 150 * column, 150 * column + width, 12 * row, 12 * row + 10, 10)
        for number, (column, row, width) in enumerate(places)
    ]
    lines = reading_order.in_order(words)
    text = " ".join(" ".join(map(" ".join, line.rows)) or line.text for line in lines)
    assert [text.count(word.text) for word in words] == [1] * len(words)


@cases(25)
@given(texts(SQL))
def test_any_sql_script_is_read(script):
    assert read(script, ".sql")


@cases(30)
@given(st.lists(WORDS.filter(lambda text: "\\'" not in text), min_size=1, max_size=3))  # dialects differ on that
def test_column_comments_read_back_from_ddl(comments):
    quoted = [comment.replace("'", "''") for comment in comments]
    script = f"create table t ({', '.join(f'c{at} int' for at in range(len(comments)))});\n"
    script += "".join(f"comment on column t.c{at} is '{comment}';\n" for at, comment in enumerate(quoted))
    text = read(script, ".sql").text
    assert [column.comment for column in layout.read_columns(text[text.index("| Column") :].strip())] == comments


@cases(25)
@given(st.lists(st.dictionaries(st.sampled_from(KEYS), VALUES), min_size=1, max_size=3))
def test_json_lines_read_as_the_same_records_in_an_array(records):
    lines, array = read("\n".join(map(json.dumps, records)), ".jsonl"), read(json.dumps(records), ".json")
    assert lines == array or lines.kind == array.kind == "prose"


@cases(25)
@given(joined([*"*?[]!\\/#-^ a", "**"], 8), joined([*"ab/[ "], 6))
@pytest.mark.filterwarnings("ignore:Possible:FutureWarning")
def test_a_path_pattern_is_refused_by_name_or_cannot_undo_a_later_one(pattern, name):
    try:
        matches = matcher([pattern, "hr/**"], "`paths`")
    except WikiError as error:
        assert "`paths`" in str(error)
    else:
        assert matches(f"hr/a{name}")
