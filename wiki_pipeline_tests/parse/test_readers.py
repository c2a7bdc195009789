import gzip
import io
import json
import subprocess
import sys
import zipfile
from email.message import EmailMessage

import docx
import openpyxl
import pptx
import pypdf
import pytest

from wiki_pipeline import markup, parse
from wiki_pipeline.errors import Unreadable
from wiki_pipeline.settings.limits import Limits


def read(data, suffix, **limits):
    return parse.read(data.encode() if isinstance(data, str) else data, suffix, Limits(**limits))


def saved(save):
    buffer = io.BytesIO()
    save(buffer)
    return buffer.getvalue()


def pdf(lines, password=None):
    """One page of (x, y, size, text)."""
    from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

    def named(**fields):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in fields.items()})

    writer = pypdf.PdfWriter()
    page = writer.add_blank_page(612, 792)
    font = named(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    page[NameObject("/Resources")] = named(Font=named(F=font))
    stream = DecodedStreamObject()
    stream.set_data("".join(f"BT /F {size} Tf {x} {y} Td ({text}) Tj ET\n" for x, y, size, text in lines).encode())
    page.replace_contents(stream)
    if password:
        writer.encrypt(password)
    return saved(writer.write)


def test_html_keeps_the_structure_of_its_main_content():
    page = """<nav>Menu</nav><main><h1>Queue</h1><ol><li>Run <code>q up</code>:
    <pre class="language-sh">q up</pre></li><li>See <a href="b.html">B</a></li></ol>
    <div class="admonition warning"><p class="admonition-title">Warning</p><p>Slow.</p></div>
    <table><tr><th>k</th><th>v</th></tr>
    <tr><td rowspan="2">a|b</td><td>1</td></tr><tr><td>2</td></tr></table>
    </main><footer>Legal</footer>"""
    assert read(page, ".html").text == (
        "# Queue\n\n1. Run `q up`:\n\n   ```sh\n   q up\n   ```\n\n2. See [B](b.html)\n\n"
        "> [!WARNING]\n> Slow.\n\n| k | v |\n| --- | --- |\n| a\\|b | 1 |\n| a\\|b | 2 |\n"
    )


def test_a_huge_part_of_a_page_never_ends_it_in_silence():
    huge = "A" * 11_000_000
    page = f'<img alt="Plan" src="data:image/png;base64,{huge}"><p>After.</p>'
    assert read(page, ".html").text == "![Plan](embedded:image)\n\nAfter.\n"
    with pytest.raises(Unreadable, match="10 MB"):
        read(f"<p>{huge}</p>", ".html")


def test_rst_keeps_options_and_code_and_includes_no_file(tmp_path):
    (tmp_path / "other").write_text("outside")
    source = (
        f"Tool\n====\n\n.. include:: {tmp_path / 'other'}\n\n"
        ".. option:: --fast\n\n   Uses :func:`~a.run`.\n\n"
        "size : int\n   How many.\n\n.. code-block:: yaml\n   :linenos:\n\n   a: 1\n"
    )
    assert read(source, ".rst").text == (
        "# Tool\n\n- `--fast`: Uses `run`.\n- `size` (int): How many.\n\n```yaml\na: 1\n```\n"
    )


@pytest.mark.parametrize("gap", ["\n  ", "\n    ", "\n\n  ", "\n\n    "])
def test_a_nested_rst_list_nests_however_it_is_indented(gap):
    source = f"- **Queues**{gap}- fast{gap}- slow\n"
    assert read(source, ".rst").text.replace("**", "") == "- Queues\n\n  - fast\n  - slow\n"


def test_html_keeps_a_lone_character_and_repeats_a_cell_in_all_the_rows_that_it_spans():
    rows = "<tr><td>a</td><td rowspan=70>是</td></tr>" + "<tr><td>b</td></tr>" * 69
    text = read(f"<ul><li>5</li></ul><p>x</p><table><tr><th>k</th><th>v</th></tr>{rows}</table>", ".html").text
    assert text == "- 5\n\nx\n\n| k | v |\n| --- | --- |\n| a | 是 |\n" + "| b | 是 |\n" * 69


@pytest.mark.parametrize(
    ("rows", "lengths"),
    [
        ("name,default\nmemory,4gb\n\npolicy,lru\n", [2]),
        ("name,default\nport,80\nsize,5\n\nmode,fast\n", [3]),
        ("name,default\nport,80\n\nname,unit\nsize,kB\n", [1, 1]),
        ("zone,nodes\neu,3\nus,4\n\nteam,people\nops,6\n", [2, 1]),
    ],
)
def test_an_empty_row_ends_a_table_only_above_another_header(rows, lengths):
    assert [len(table.rows) for table in markup.blocks(read(rows, ".csv").text)] == lengths


def test_word_keeps_headings_steps_and_code_whatever_its_suffix():
    document = docx.Document()
    document.add_heading("Deploy", 1)
    document.add_paragraph("Build it.", "List Number")
    document.add_paragraph().add_run("make all").font.name = "Consolas"
    document.add_paragraph("Ship it.", "List Number")
    expected = "# Deploy\n\n1. Build it.\n\n   ```\n   make all\n   ```\n\n2. Ship it.\n"
    assert read(saved(document.save), ".doc").text == expected


def test_each_slide_is_a_section_with_its_page():
    deck = pptx.Presentation()
    for title in ("Tour", "Regions"):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, "North\nSouth"
    document = read(saved(deck.save), ".pptx")
    assert [(section.heading_path[-1], section.page) for section in document.sections] == [
        ("Tour", 1),
        ("Regions", 2),
    ]
    assert document.text.endswith("- North\n- South\n")


def test_a_sheet_shows_its_values_as_the_spreadsheet_does():
    book = openpyxl.Workbook()
    for row in (["Limits"], [], ["name", "share"], ["cpu", 0.15]):
        book.active.append(row)
    book.active["B4"].number_format = "0%"
    assert read(saved(book.save), ".xlsx").text == "Limits\n\n| name | share |\n| --- | --- |\n| cpu | 15% |\n"


@pytest.mark.parametrize("text", ["a,b\n1,x y\n", "a;b\r\n\r\n1;x y\r\n;\r\n", "sep=|\na|b\n1|x y", 'a\tb\n1\t"x y"'])
def test_csv_reads_alike_with_any_separator(text):
    assert read(text, ".csv").text == "| a | b |\n| --- | --- |\n| 1 | x y |\n"


def test_pdf_columns_are_read_one_after_the_other():
    columns = [
        (x, 650 - 12 * row, 10, f"{side} column has these many words {row}")
        for row in range(6)
        for x, side in ((72, "left"), (320, "right"))
    ]
    document = read(pdf([(72, 690, 20, "Report"), *columns]), ".pdf")
    assert (document.title, document.sections[0].page) == ("Report", 1)
    assert document.text.rindex("left") < document.text.index("right")


def test_mail_keeps_its_sender_date_and_attachments():
    message = EmailMessage()
    message["Subject"], message["From"], message["Date"] = (
        "Freeze",
        "ops@example.com",
        "1 May 2026 10:00 +0200",
    )
    message.set_content("No deploys.")
    message.add_attachment(b"# Dates\n\nMay.", "text", "markdown", filename="plan.md")
    document = read(message.as_bytes(), ".eml")
    assert (document.author, document.modified_at) == ("ops@example.com", "2026-05-01T08:00:00Z")
    assert document.sections[-1].heading_path == ("Freeze", "plan.md", "Dates")


def test_epub_chapters_follow_the_spine():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as book:
        book.writestr("META-INF/container.xml", '<c><rootfile full-path="p.opf"/></c>')
        items = "".join(f'<item id="{name}" href="{name}" media-type="text/html"/>' for name in "ab")
        book.writestr("p.opf", f'<p>{items}<itemref idref="b"/><itemref idref="a"/></p>')
        for name in "ab":
            book.writestr(name, f"<html><head><title/></head><body><h1>Part {name}</h1></body></html>")
    assert read(buffer.getvalue(), ".epub").text == "# Part b\n\n# Part a\n"


def test_a_notebook_keeps_its_code_with_the_language():
    notebook = {
        "metadata": {"language_info": {"name": "R"}},
        "cells": [{"cell_type": "code", "source": ["x"]}],
    }
    assert read(json.dumps(notebook), ".ipynb").text == "```r\nx\n```\n"


@pytest.mark.parametrize(
    ("data", "suffix", "cause"),
    [
        (pdf([]), ".pdf", "no text"),
        (pdf([(72, 600, 10, "a")], password="p"), ".pdf", "encrypted"),
        (b"%PDF-1.4 cut", ".pdf", "damaged"),
        (b"PK\x03\x04 cut", ".docx", "damaged"),
        (b'a,b\n1,"open\n2,3\n', ".csv", "line 2"),
        (b"<div>" * 300, ".html", "nested"),
        (bytes(range(256)) * 4, ".md", "not text"),
        (bytes(99), ".md", "zeros"),
        (b"a" * (2 << 20), ".md", "file_megabytes"),
        (gzip.compress(b"a" * (2 << 20)), ".csv.gz", "unpacked_megabytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(data, suffix, cause):
    with pytest.raises(Unreadable, match=cause):
        read(data, suffix, file_megabytes=1, unpacked_megabytes=1)


def test_hidden_lock_and_picture_files_are_not_documents():
    paths = [".git/a.md", "~$plan.docx", "logo.png", "a/Plan.DOCX", "q.csv.gz"]
    assert list(filter(parse.is_document, paths)) == ["a/Plan.DOCX", "q.csv.gz"]


@pytest.mark.parametrize(("limit", "value"), [("read_seconds", 1), ("read_memory_megabytes", 64)])
def test_a_document_that_costs_too_much_fails_alone(limit, value):
    files = [(b"- a\n" * 3_000_000, ".md"), (b"# Fine\n", ".md")]
    costly, fine = parse.read_many(files, Limits(**{limit: value}))
    assert limit in str(costly) and not costly.lasting
    assert fine.title == "Fine"


def test_unstructured_needs_neither_the_network_nor_a_language_model():
    script = """
import sys
calls = []
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        calls.append(event)
        raise OSError(event)
sys.addaudithook(refuse)
from wiki_pipeline import parse
from wiki_pipeline.settings.limits import Limits
print(parse.read(b"<p>It runs. It stops.</p>", ".html", Limits()).text.strip(), calls, "spacy" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("It runs. It stops. [] False\n", "")
