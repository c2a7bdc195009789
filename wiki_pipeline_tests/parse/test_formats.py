"""OpenDocument, RTF, old Office files, Outlook mail, AsciiDoc, OpenAPI and templates."""

import io
import json
import struct
import subprocess
import zipfile
from pathlib import Path

import docx
import pytest
import yaml

from wiki_pipeline import parse
from wiki_pipeline.compiler.extraction import sections_of
from wiki_pipeline.errors import Unreadable
from wiki_pipeline.extract.rules import RuleExtractor
from wiki_pipeline.home import Home
from wiki_pipeline.parse import tools
from wiki_pipeline.settings.limits import Limits

FILES = Path(__file__).parent / "files"
NAMES = ("office", "text", "table", "style", "drawing", "presentation")


def read(data, suffix):
    return parse.read(data.encode() if isinstance(data, str) else data, suffix, Limits())


def opendocument(kind, body, styles="", manifest=""):
    spaces = " ".join(f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in NAMES)
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", f"application/vnd.oasis.opendocument.{kind}")
        archive.writestr("META-INF/manifest.xml", f"<manifest>{manifest}</manifest>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:automatic-styles>{styles}</office:automatic-styles>"
            f"<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document-content>",
        )
    return file.getvalue()


def compound_file(streams):
    """Microsoft's container, with each stream in a sector of its own. A name without data is a storage."""
    end, free = 0xFFFFFFFE, 0xFFFFFFFF
    names = ["", *streams]

    def entry(at, name):
        folder, _, own = name.rpartition("/")
        later = [n for n, other in enumerate(names) if n > at and other.rpartition("/")[0] == folder]
        inside = [n for n, other in enumerate(names) if n and other.rpartition("/")[0] == name]
        kind, size = (5, 512 * len(names)) if not name else (2, len(streams[name])) if streams[name] else (1, 0)
        label = f"{own or 'Root Entry'}\0".encode("utf-16-le")
        links = free, later[0] if later and name else free, inside[0] if inside else free
        return struct.pack("<64sHBB3I36xIQ", label, len(label), kind, 1, *links, 8 * at if name else 8, size)

    def chain(lengths):
        ends = [sum(lengths[: at + 1]) for at in range(len(lengths))]
        return b"".join(struct.pack("<I", end if at + 1 in ends else at + 1) for at in range(ends[-1]))

    header = struct.pack("<16xHHHHH6x9I", 62, 3, 0xFFFE, 9, 6, 0, 1, 2, 0, 4096, 1, 1, end, 0)
    sectors = [
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + header + bytes(4)).ljust(512, b"\xff"),
        chain([1, 1, 6, len(names)]).ljust(512, b"\xff"),
        chain([8] * len(names)).ljust(512, b"\xff"),
        b"".join(map(entry, range(len(names)), names)).ljust(6 * 512, b"\0"),
        *((streams.get(name) or b"").ljust(512, b"\0") for name in names),
    ]
    return b"".join(sectors)


def outlook_item(texts, header, folder=""):
    values = {tag: text.encode("utf-16-le") if isinstance(text, str) else text for tag, text in texts.items()}
    listed = b"".join(struct.pack("<IIQ", tag, 6, len(value)) for tag, value in values.items())
    streams = {f"{folder}__substg1.0_{tag:08X}": value for tag, value in values.items()}
    return {f"{folder}__properties_version1.0": header + listed, **streams}


@pytest.mark.parametrize("name", ["prices.xls", "prices.ods"])
def test_a_workbook_from_libreoffice_reads_as_it_is_shown(name):
    document = read((FILES / name).read_bytes(), parse.suffix_of(name))
    assert document.text.removeprefix("## Prices\n\n").split("\n")[:5] == [
        "Price list",
        "",
        "| Item | Cost | Share | Day |",
        "| --- | --- | --- | --- |",
        "| [Van](https://example.com/van) | €1,840.50 | 15% | 2024-03-01 |",
    ]
    assert "Old" not in document.text  # it is struck out
    assert document.notices == ('the hidden sheet "Secret" was not read',)


def test_an_odt_keeps_its_title_lists_and_superscripts_and_drops_struck_text_and_comments():
    looks = {"up": 'style:text-position="super 58%"', "out": 'style:text-line-through-style="solid"'}
    styles = "".join(
        f'<style:style style:name="{name}" style:family="text"><style:text-properties {look}/></style:style>'
        for name, look in looks.items()
    )
    body = """<text:p text:style-name="Title">Boiler</text:p><text:h text:outline-level="1">Limits</text:h>
    <text:p>Holds 10<text:span text:style-name="up">6</text:span> <text:span text:style-name="out">gallons</text:span
    >litres.<office:annotation><text:p>Really?</text:p></office:annotation></text:p>
    <text:list><text:list-item><text:p>Drain it</text:p></text:list-item></text:list>"""
    document = read(opendocument("text", body, styles), ".docx")
    assert (document.title, document.text) == ("Boiler", "# Boiler\n\n## Limits\n\nHolds 10⁶ litres.\n\n- Drain it\n")


def test_an_odp_has_a_section_for_each_slide():
    box = "<drawing:text-box><text:p>{}</text:p></drawing:text-box>"
    frame = '<drawing:frame presentation:class="{}">' + box + "</drawing:frame>"
    slides = (frame.format("title", name) + frame.format("subtitle", f"On {name}.") for name in ("Vans", "Keys"))
    document = read(opendocument("presentation", "".join(f"<drawing:page>{s}</drawing:page>" for s in slides)), ".odp")
    assert (document.title, document.text) == ("Vans", "## Vans\n\nOn Vans.\n\n## Keys\n\nOn Keys.\n")


@pytest.mark.parametrize("suffix", [".rtf", ".doc"])
def test_rtf_keeps_tables_accents_and_superscripts_and_drops_struck_text(suffix):
    source = (
        rb"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0 Arial;}}\pard\b Post room\b0\par The caf\'e9 has 10{\super 6} "
        rb"{\strike old }cups of H\sub 2\nosupersub O, {\i 12} in C:\\i\\super.\par"
        rb"\trowd\cellx1\cellx2\intbl Van\cell Bay\cell\row\trowd\cellx1\cellx2\intbl Blue\cell 4\cell\row}"
    )
    document = read(source, suffix)
    assert document.title == "Post room"
    assert "The café has 10⁶ cups of H₂O, 12 in C:\\i\\super." in document.text
    assert "| Van | Bay |\n| --- | --- |\n| Blue | 4 |" in document.text


def test_outlook_mail_is_read_with_its_attachments():
    texts = {0x0037001F: "Lift repair", 0x1000001F: "The café lift stops.", 0x0C1F001F: "desk@example.com"}
    folder = "__attach_version1.0_#00000000"
    attached = outlook_item({0x3707001F: "days.csv", 0x37010102: b"Day,Lift\nMon,West\n"}, bytes(8), f"{folder}/")
    streams = {"__nameid_version1.0": None, **outlook_item(texts, struct.pack("<8x4I8x", 0, 1, 0, 1))}
    document = read(compound_file({**streams, folder: None, **attached}), ".msg")
    assert document.title == "Lift repair" and "desk@example.com" in document.author
    assert "The café lift stops.\n\n## days.csv\n\n| Day | Lift |" in document.text


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_mail_saved_as_utf16_is_read_whatever_character_set_it_names(encoding):
    mail = (
        "From: a@example.com\r\nSubject: Café\r\nContent-Type: text/plain; charset=windows-1252\r\n\r\nThe café shuts."
    )
    assert read(mail.encode(encoding), ".eml").text == "# Café\n\nThe café shuts.\n"


def test_a_page_that_confluence_exported_to_word_has_its_own_title():
    export = (
        "Subject: Exported From Confluence\nMIME-Version: 1.0\nContent-Type: multipart/related; boundary=b\n\n"
        "--b\nContent-Type: text/html; charset=UTF-8\nContent-Location: file:///C:/exported.html\n\n"
        "<html><body><h1>Gatehouse</h1><h1>Use</h1><p>It retries.</p></body></html>\n--b--\n"
    )
    document = read(export, ".doc")
    assert (document.title, document.text) == ("Gatehouse", "# Gatehouse\n\n# Use\n\nIt retries.\n")


def test_without_libreoffice_an_old_word_file_names_what_it_needs(monkeypatch):
    monkeypatch.setattr(tools, "libreoffice", lambda: None)
    with pytest.raises(Unreadable, match="LibreOffice; install it, or save the file as DOCX"):
        read(compound_file({"WordDocument": b"text"}), ".doc")


@pytest.mark.slow
@pytest.mark.skipif(not tools.libreoffice(), reason="needs LibreOffice")
def test_with_libreoffice_an_old_word_file_reads_as_a_new_one(tmp_path):
    document = docx.Document()
    document.add_heading("Boiler", 1)
    document.add_paragraph("Holds 10").add_run("6").font.superscript = True
    document.save(tmp_path / "a.docx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run([tools.libreoffice(), profile, "--convert-to", "doc", "a.docx"], cwd=tmp_path, check=True)
    assert read((tmp_path / "a.doc").read_bytes(), ".doc").text == "# Boiler\n\nHolds 10⁶\n"


@pytest.mark.parametrize(
    ("source", "markdown"),
    [
        (":app: Spool\n\n{app} holds 10^6^ [.line-through]#old#*jobs* in a_b_c.", "Spool holds 10⁶ jobs in a_b_c."),
        ("See xref:b.adoc[B], <<x,this>> and https://e.com[E^].", "See [B](b.adoc), this and [E](https://e.com)."),
        ("// no\n////\nno\n////\nifdef::x[]\nno\nendif::[]\ninclude::/etc/hosts[]\nyes", "yes"),
        ("|===\n|A |B\n\n|1\n|two\nlines\n|===", "| A | B |\n| --- | --- |\n| 1 | two lines |"),
        (
            '[cols="2*"]\n|===\n|A\n|B\n.2+|x\n|a\na|b \\| c\n|===',
            "| A | B |\n| --- | --- |\n| x | a |\n| x | b \\| c |",
        ),
        (
            ". One\n+\n[source,sh]\n----\n// run\n----\n. Two\n** in",
            "1. One\n\n   ```sh\n   // run\n   ```\n2. Two\n\n   - in",
        ),
        ("`wait`:: Seconds.\nOther::\n  More.", "- `wait`: Seconds.\n- **Other**: More."),
        ("[WARNING]\n====\nHot.\n====\n\nTIP: Cool.", "> [!WARNING]\n> Hot.\n\n> [!TIP]\n> Cool."),
        (":imagesdir: img\n\nimage::a.png[The flow,300]", "![The flow](img/a.png)"),
    ],
)
def test_asciidoc_reads_as_it_is_shown(source, markdown):
    assert read(source, ".adoc").text == f"{markdown}\n"


def test_an_asciidoc_header_gives_the_title_author_date_and_readers():
    document = read(
        "= Spool\nAda Byron <a@example.com>\nv1, 2024-03-01\n:page-visibility: restricted\n\nText.", ".adoc"
    )
    assert (document.title, document.author, document.modified_at) == ("Spool", "Ada Byron", "2024-03-01T00:00:00Z")
    assert document.front_matter["visibility"] == "restricted"


OPENAPI = """
openapi: 3.0.3
info: {title: Parcel API, version: 1.10}
paths:
  /parcels/{id}:
    parameters: [{$ref: '#/components/parameters/Id'}]
    post:
      summary: Reroute a parcel
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Move'}}}}
      responses: {'202': {description: Accepted}, '404': {$ref: 'errors.yaml#/Missing'}}
components:
  parameters:
    Id: {name: id, in: path, required: true, schema: {type: string}}
  schemas:
    Move:
      allOf:
        - properties: {country: {type: string, default: 'NO', description: Where to}}
        - properties: {next: {$ref: '#/components/schemas/Move'}}
"""
SWAGGER = {
    "info": {"title": "Parcel API"},
    "paths": {
        "/parcels/{id}": {
            "post": {
                "summary": "Reroute a parcel",
                "parameters": [
                    {"name": "id", "in": "path", "type": "string"},
                    {"name": "b", "in": "body", "schema": {"properties": {"country": {"default": "NO"}, "next": {}}}},
                ],
            }
        }
    },
    "swagger": "2.0",
}


@pytest.mark.parametrize(
    ("source", "suffix"),
    [
        (OPENAPI.replace("'NO'", "NO"), ".yml"),
        (json.dumps(yaml.safe_load(OPENAPI)), ".json"),
        (json.dumps(SWAGGER), ".json"),
    ],
    ids=["yaml", "json", "swagger"],
)
def test_an_api_description_gives_endpoints_and_parameters(source, suffix, tmp_path):
    document, rules = read(source, suffix), RuleExtractor(Home(tmp_path).vocabulary)
    found = [claim for section in sections_of(document) for claim in rules.extract(section)]
    assert document.title == "Parcel API"
    assert [(one.value, one.qualifiers) for one in found if one.kind == "endpoint"] == [
        ("/parcels/{id}", {"method": "POST", "effect": "Reroute a parcel"})
    ]
    parameters = {one.value: one.qualifiers.get("default") for one in found if one.kind == "parameter"}
    assert parameters == {"id": None, "country": "NO", "next": None}


def test_a_reference_to_another_file_is_reported_and_json_that_only_names_openapi_stays_code():
    assert "errors.yaml" in read(OPENAPI, ".yaml").notices[0]
    assert read('{"needs": {"openapi": "3.1"}}', ".json").text.startswith("```json")


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.html.md.erb", "# <%= current_page.data.title %>\n<%# no %>\n<% if x %>\nAsk <%= team %>.\n<% end %>\n"),
        ("a.md.j2", "# {{ title }}\n{# no #}\n{% if x %}\nAsk {{team}}.\n{%- endif %}\n"),
        ("a.md.liquid", "# {{ page.title }}\n{% assign x = 1 %}\nAsk {% raw %}{{ team }}{% endraw %}.\n"),
    ],
)
def test_a_template_reads_without_its_code(name, source):
    matter = "---\ntitle: Keys\n---\n"
    assert parse.is_document(name) and not parse.is_document("nginx.conf.j2")
    assert read(matter + source, parse.suffix_of(name)).text == matter + "# Keys\nAsk {{ team }}.\n"


@pytest.mark.parametrize(
    ("data", "suffix", "cause"),
    [
        (opendocument("text", "", manifest="<m:encryption-data/>"), ".odt", "encrypted"),
        (b"plain words", ".odt", "not a ODT file"),
        (compound_file({"Other": b"x"}), ".msg", "damaged"),
        ("openapi: 3.0.0\npaths: [", ".yaml", "not valid JSON or YAML"),
        ("kind: Pod", ".yaml", "not an OpenAPI"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(data, suffix, cause):
    with pytest.raises(Unreadable, match=cause):
        read(data, suffix)


def list_levels(tag, *levels):
    return "".join(
        f'<text:{tag} text:level="{at}" style:num-format="{first}" {more}/>'
        for at, (first, more) in enumerate(levels, 1)
    )


def test_an_odt_keeps_its_clause_numbers_when_a_list_is_interrupted():
    levels = ("1", 'text:start-value="3"'), ("1", 'text:display-levels="2"'), ("a", 'style:num-suffix=")"')
    styles = f'<text:list-style style:name="L">{list_levels("list-level-style-number", *levels)}</text:list-style>'

    def listed(inside, attributes=""):
        return f"<text:list {attributes}><text:list-item>{inside}</text:list-item></text:list>"

    again = 'text:style-name="L" text:continue-numbering="true"'
    body = (
        listed('<text:h text:outline-level="1">Term</text:h>' + listed("<text:p>A year.</text:p>"), again)
        + "<text:p>A note.</text:p>"
        + listed(listed("<text:p>It ends:</text:p>" + listed("<text:p>by post.</text:p>")), again)
    )
    expected = "# 3 Term\n\n- 3.1 A year.\n\nA note.\n\n- 3.2 It ends:\n  - a) by post.\n"
    assert read(opendocument("text", body, styles), ".odt").text == expected


def test_an_odt_keeps_its_chapter_numbers():
    levels = list_levels("outline-level-style", ("1", ""), ("1", 'text:display-levels="2"'))
    headings = (f'<text:h text:outline-level="{level}">Part</text:h>' for level in (1, 2, 1, 2))
    text = read(
        opendocument("text", "".join(headings), f"<text:outline-style>{levels}</text:outline-style>"), ".odt"
    ).text
    assert text == "# 1 Part\n\n## 1.1 Part\n\n# 2 Part\n\n## 2.1 Part\n"


@pytest.mark.parametrize(
    ("attributes", "inside", "expected"),
    [
        ('table:style-name="out" office:value-type="float" office:value="99"', "99", ""),
        ("", '<text:span text:style-name="out">45</text:span>60', "60"),
        ('office:value-type="float" office:value="-5"', "5.00", "-5.00"),
        ("""table:formula='of:=HYPERLINK("https://example.com";"Form")'""", "Form", "[Form](https://example.com)"),
    ],
)
def test_an_ods_cell_reads_as_an_excel_cell_does(attributes, inside, expected):
    style = '<style:style style:name="out"><style:text-properties style:text-line-through-type="single"/></style:style>'
    cell = "<table:table-cell {}><text:p>{}</text:p></table:table-cell>".format
    rows = cell("", "Item") + cell("", "Value"), cell("", "Rent") + cell(attributes, inside)
    box = "<table:shapes><drawing:text-box><text:p>Due on Friday.</text:p></drawing:text-box></table:shapes>"
    sheet = box + "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    text = read(opendocument("spreadsheet", f'<table:table table:name="A">{sheet}</table:table>', style), ".ods").text
    assert f"| Rent | {expected} |" in text and text.endswith("Due on Friday.\n")


def test_rtf_drops_tracked_deletions_and_hidden_text():
    source = r"{\rtf1 It is {\deleted\revauthdel1 30}{\revised 40} days{\v  or so}, or 10{\up8 3} hours.\par}"
    assert read(source, ".rtf").text == "It is 40 days, or 10³ hours.\n"


def test_a_message_forwarded_inside_outlook_mail_is_read():
    folder = "__attach_version1.0_#00000000"
    item = f"{folder}/__substg1.0_3701000D"
    streams = {
        **outlook_item({0x0037001F: "Fwd", 0x1000001F: "See below."}, struct.pack("<8x4I8x", 0, 1, 0, 1)),
        folder: None,
        **outlook_item({}, bytes(8), f"{folder}/"),
        item: None,
        **outlook_item({0x0037001F: "Lift", 0x1000001F: "It stops at noon."}, bytes(24), f"{item}/"),
    }
    assert read(compound_file(streams), ".msg").text == "# Fwd\n\nSee below.\n\n## Lift\n\nIt stops at noon.\n"


@pytest.mark.parametrize(
    ("source", "markdown"),
    [
        (
            "Manual\n======\n\nName\n----\nA tool.\n\nUses\n----\nMany.",
            "# Manual\n\n## Name\n\nA tool.\n\n## Uses\n\nMany.",
        ),
        ("Run it so:\n----\nmake\n----", "Run it so:\n\n```\nmake\n```"),
        ("-f::\n--force::\n\tGo on.", "- **-f**, **--force**: Go on."),
        ("[lowerroman]\n. One\n. Two", "- i. One\n- ii. Two"),
        ('Say "`yes`" to `ls`.', "Say “yes” to `ls`."),
    ],
)
def test_asciidoc_in_its_older_styles(source, markdown):
    assert read(source, ".adoc").text == f"{markdown}\n"


def test_what_asciidoc_includes_is_reported():
    [notice] = read(":parts: _parts\n\nText.\n\ninclude::{parts}/limits.adoc[]\n", ".adoc").notices
    assert notice.endswith("_parts/limits.adoc")


@pytest.mark.parametrize("source", ["{% if a %}30{% else %}60{% endif %}", "<% if a %>30<% elsif b %>60<% end %>"])
def test_the_branches_of_a_template_do_not_run_together(source):
    assert read(f"It waits {source} days.\n", ".md.j2").text == "It waits 30 / 60 days.\n"


@pytest.mark.parametrize(
    "micro",
    [r"{\f3 m}", r"{\f3\fs20 \'6d}", r"{\f3\u-3987\'6d}", r'{\field{\*\fldinst SYMBOL 109 \\f "Symbol"}{\fldrslt\f3}}'],
)
def test_rtf_reads_a_symbol_font_as_it_looks(micro):
    fonts = r"{\fonttbl{\f0 Times;}{\f3\fcharset2 Symbol;}}"
    assert read(rf"{{\rtf1{fonts}\f0 Wait 5 {micro}s more.\par}}", ".rtf").text == "Wait 5 μs more.\n"


def test_a_hidden_opendocument_slide_is_left_out():
    draw = 'xmlns:draw="urn:oasis:names:tc:opendocument:xmlns:drawing:1.0"'
    slide = f'<draw:page {draw} draw:style-name="{{}}"><draw:frame><draw:text-box><text:p>{{}}</text:p>'
    slide += "</draw:text-box></draw:frame></draw:page>"
    style = '<style:style style:name="off"><style:drawing-page-properties visibility="hidden"/></style:style>'
    file = opendocument("presentation", slide.format("off", "Pay 45") + slide.format("on", "Pay 60"), style)
    document = parse.read(file, ".odp", Limits())
    assert (document.text, document.notices) == ("Pay 60\n", ("the hidden slide 1 was not read",))


def test_an_opendocument_form_keeps_its_ticks():
    box = (
        '<f:fieldmark xmlns:f="urn:openoffice:names:experimental:ooo-ms-interop:xmlns:field:1.0" f:type="FORMCHECKBOX">'
    )
    ticked = f'{box}<f:param f:name="Checkbox_Checked" f:value="true"/></f:fieldmark>'
    file = opendocument("text", f"<text:p>{ticked} Yes {box}</f:fieldmark> No</text:p>")
    assert parse.read(file, ".odt", Limits()).text == "☒ Yes ☐ No\n"
