"""Word, PowerPoint and Excel files read as they are shown."""

import io
import re
import zipfile
from datetime import datetime, timedelta

import docx
import openpyxl
import pptx
import pytest
import xlsxwriter
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from lxml import etree
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font
from PIL import Image
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from wiki_pipeline import markup, parse
from wiki_pipeline.parse.readers.spreadsheets.cell_formats import shown
from wiki_pipeline.settings.limits import Limits

W = nsdecls("w", "m", "r", "c", "a", "dgm")
SUFFIXES = {"Document": ".docx", "Presentation": ".pptx", "Workbook": ".xlsx"}


def saved(file):
    buffer = io.BytesIO()
    file.save(buffer)
    return buffer.getvalue()


def text_of(file, data=None):
    return parse.read(data or saved(file), SUFFIXES[type(file).__name__], Limits()).text


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*runs):
    return f"<w:p>{''.join(part if part.startswith('<') else run(part) for part in runs)}</w:p>"


def table(*rows):
    cells = ("".join(f"<w:tc>{cell if cell[0] == '<' else paragraph(cell)}</w:tc>" for cell in row) for row in rows)
    return f"<w:tbl><w:tblGrid/>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"


def boxed(block):
    return paragraph(f"<w:r><w:pict><w:txbxContent>{block}</w:txbxContent></w:pict></w:r>")


def word(*blocks):
    document = docx.Document()
    document.element.body[:0] = list(parse_xml(f"<w:body {W}>{''.join(blocks)}</w:body>"))
    return document


def math(text):
    return f"<m:r><m:t>{text}</m:t></m:r>"


def field(data="", instruction="", words=""):
    marks = (
        f'<w:r><w:fldChar w:fldCharType="{kind}">{inner}</w:fldChar></w:r>'
        for kind, inner in (("begin", f"<w:ffData>{data}</w:ffData>"), ("end", ""))
    )
    return f"<w:r><w:instrText>{instruction}</w:instrText></w:r>{run(words)}".join(marks)


UP, DOWN = '<w:vertAlign w:val="superscript"/>', '<w:vertAlign w:val="subscript"/>'
FRACTION = f"<m:f><m:num>{math('a+1')}</m:num><m:den>{math('60')}</m:den></m:f>"


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        (("10", run("6", UP), " on the 1", run("st", UP)), "10⁶ on the 1st"),
        (("H", run("2", DOWN), "O at 2", run("k", UP)), "H₂O at 2^k"),
        (("2", run("k", UP), run("+1", UP)), "2^(k+1)"),
        (("12", '<w:r><w:br w:type="page"/></w:r>', "34"), "12 34"),
        ((field("<w:checkBox><w:checked/></w:checkBox>"), " Yes ", field("<w:checkBox/>"), " No"), "☒ Yes ☐ No"),
        (
            (
                "Risk ",
                field(
                    '<w:ddList><w:result w:val="1"/><w:listEntry w:val="low"/><w:listEntry w:val="high"/></w:ddList>'
                ),
            ),
            "Risk high",
        ),
        ((field("", 'HYPERLINK "https://example.org/form"', "form"),), "form (https://example.org/form)"),
        (
            ("By", f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{run('Click')}</w:sdtContent></w:sdt>"),
            "By",
        ),
        ((f"<w:r><w:ruby><w:rt>{run('かん')}</w:rt><w:rubyBase>{run('漢')}</w:rubyBase></w:ruby></w:r>", "字"), "漢字"),
        (("Pay ", run("45", "<w:dstrike/>"), run("60", '<w:strike w:val="0"/>')), "Pay 60"),
        (("Pay ", run("45", '<w:rStyle w:val="Old"/>'), "60"), "Pay 60"),
        (("So ", f"<m:oMath>{math('r=')}{FRACTION}</m:oMath>", " holds"), "So r=(a+1)/60 holds"),
        ((f"<m:oMathPara><m:oMath>{math('3')}{FRACTION}</m:oMath></m:oMathPara>",), "3((a+1)/60)"),
    ],
)
def test_word_text_says_what_its_look_does(runs, expected):
    document = word(paragraph(*runs), table(["k", "v"], ["x", paragraph(*runs)]))
    document.styles.add_style("Old", WD_STYLE_TYPE.CHARACTER).font.strike = True
    assert text_of(document) == f"{expected}\n\n| k | v |\n| --- | --- |\n| x | {expected} |\n"


def numbered(levels, *blocks):
    document = word(*blocks)
    shape = "".join(
        f'<w:lvl w:ilvl="{at}"><w:start w:val="1"/><w:numFmt w:val="{series}"/>{more}'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for at, (series, text, more) in enumerate(levels)
    )
    document.part.numbering_part.element[:] = parse_xml(
        f'<w:numbering {W}><w:abstractNum w:abstractNumId="0">{shape}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num></w:numbering>'
    )[:]
    return text_of(document)


def clause(depth, text):
    return paragraph(f'<w:pPr><w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="1"/></w:numPr></w:pPr>', text)


def test_clauses_keep_the_numbers_that_word_shows():
    levels = [("decimal", "%1.", ""), ("decimal", "%1.%2", ""), ("lowerLetter", "(%3)", "")]
    clauses = [clause(0, "Fees"), clause(1, "Due"), clause(0, "End"), clause(1, "Notice"), clause(2, "by post")]
    assert numbered(levels, *clauses, table(["k", "v"], [clause(1, "Data"), "kept"])) == (
        "1. Fees\n   - 1.1 Due\n2. End\n   - 2.1 Notice\n     - (a) by post\n\n"
        "| k | v |\n| --- | --- |\n| 2.2 Data | kept |\n"
    )


@pytest.mark.parametrize(
    ("levels", "expected"),
    [
        ([("upperRoman", "Part %1", ""), ("decimalZero", "%1.%2", "<w:isLgl/>")], "- Part I Fees\n  - 1.01 Due\n"),
        ([("chineseCounting", "第%1条", ""), ("lowerRoman", "%2)", "")], "- 第一条 Fees\n  - i) Due\n"),
    ],
)
def test_legal_and_chinese_numbering(levels, expected):
    assert numbered(levels, clause(0, "Fees"), clause(1, "Due")) == expected


def test_a_deleted_clause_gives_up_its_number():
    deleted = clause(0, f"<w:del>{run('Old')}</w:del>").replace("</w:pPr>", "<w:rPr><w:del/></w:rPr></w:pPr>")
    assert numbered([("decimal", "%1.", "")], clause(0, "Fees"), deleted, clause(0, "End")) == "1. Fees\n2. End\n"


def test_clauses_after_a_struck_one_are_shown_with_their_own_numbers():
    clauses = [clause(0, words) for words in ("Fees", run("Old", "<w:strike/>"), "Term", "End")]
    assert numbered([("decimal", "%1.", "")], *clauses) == "1. Fees\n3) Term\n4) End\n"


def with_part(block, name, content):
    document = word(paragraph("Before"), block, paragraph("After"))
    document.part.rels.add_relationship("part", Part(PackURI(f"/word/{name}"), "text/xml", content.encode()), "own")
    return document


def points(name, pattern, value):
    return f"<c:{name}><c:formatCode>{pattern}</c:formatCode><c:pt idx='0'><c:v>{value}</c:v></c:pt></c:{name}>"


SERIES = f"<c:ser><c:tx><c:v>Uptake</c:v></c:tx>{points('cat', 'mmm-yy', 45292)}{points('val', '0%', 0.25)}</c:ser>"


@pytest.mark.parametrize(
    ("block", "name", "content", "expected"),
    [
        ('<w:altChunk r:id="own"/>', "chunk.html", "<p>Pay <s>45</s>60</p>", "Pay 60"),
        (
            paragraph('<w:r><w:drawing><dgm:relIds r:dm="own"/></w:drawing></w:r>'),
            "data.xml",
            f"<dgm:dataModel {W}><a:p><a:r><a:t>Plan</a:t></a:r></a:p></dgm:dataModel>",
            "Plan",
        ),
        (
            paragraph('<w:r><w:drawing><c:chart r:id="own"/></w:drawing></w:r>'),
            "chart.xml",
            f"<c:chart {W}><c:plotArea><c:bar3DChart>{SERIES}</c:bar3DChart></c:plotArea></c:chart>",
            "|  | Uptake |\n| --- | --- |\n| 2024-01 | 25% |",
        ),
    ],
)
def test_what_word_keeps_in_another_part_is_read_in_its_place(block, name, content, expected):
    assert text_of(with_part(block, name, content)) == f"Before\n\n{expected}\n\nAfter\n"


def test_a_picture_in_a_word_table_is_kept_and_an_embedded_object_is_reported():
    old = '<w:r><w:object><OLEObject ProgID="Equation.3"/></w:object></w:r>'
    document, picture = word(table(["k", "v"], ["x", "y"]), paragraph(old)), io.BytesIO()
    Image.new("RGB", (9, 9)).save(picture, "PNG")
    document.tables[0].cell(1, 1).paragraphs[0].add_run().add_picture(picture)
    read = parse.read(saved(document), ".docx", Limits())
    assert list(read.pictures.values()) == [picture.getvalue()]
    assert read.notices == ("an embedded object (Equation.3) was not read",)


def test_a_table_keeps_its_rows_wherever_it_stands():
    inner, expected = table(["Size", "Days"], ["Small", "2"]), "| Size | Days |\n| --- | --- |\n| Small | 2 |\n"
    assert text_of(word(table(["Intro", boxed(inner)]))) == f"Intro\n\n{expected}"
    assert "| Post | Size – Days; Small – 2 |" in text_of(word(table(["Way", "Time"], ["Post", inner])))
    document = word(paragraph("Intro"))
    document.sections[0].header._element.append(parse_xml(f"<w:hdr {W}>{boxed(inner)}</w:hdr>")[0])
    assert text_of(document) == f"Intro\n\n{expected}"


def deck(*runs):
    slides = pptx.Presentation()
    line = slides.slides.add_slide(slides.slide_layouts[6]).shapes.add_textbox(0, 0, 9, 9).text_frame.paragraphs[0]
    for text, look in runs:
        added = line.add_run()
        added.text = text
        added.font._element.attrib.update(look)
    return slides, line


def test_a_slide_says_what_its_look_does():
    slides, line = deck(("9", {"strike": "sngStrike"}), ("10", {}), ("-3", {"baseline": "30000"}), (" of ", {}))
    equation = f'<m xmlns="http://schemas.microsoft.com/office/drawing/2010/main" {W}><m:oMath>{FRACTION}</m:oMath></m>'
    line._p.append(etree.fromstring(equation))
    assert text_of(slides) == "10⁻³ of (a+1)/60\n"


def test_a_hidden_slide_is_left_out_and_a_chart_reads_as_it_is_shown():
    slides, _ = deck(("Old price", {}))
    slides.slides[0].element.set("show", "0")
    data = CategoryChartData(number_format="0%")
    data.categories = [datetime(2024, 2, 1).date()]
    data.add_series("Uptake", [0.25])
    slides.slides.add_slide(slides.slide_layouts[6]).shapes.add_chart(XL_CHART_TYPE.LINE, 0, 0, 9, 9, data)
    document = parse.read(saved(slides), ".pptx", Limits())
    assert document.text == "|  | Uptake |\n| --- | --- |\n| 2024-02-01 | 25% |\n"
    assert document.notices == ("the hidden slide 1 was not read",)


def book(*rows):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    return workbook


@pytest.mark.parametrize(
    "make", [lambda: word(paragraph("Gate")), lambda: deck(("Gate", {}))[0], lambda: book(["Gate"])]
)
def test_strict_open_xml_is_read(make):
    file, strict = make(), io.BytesIO()
    usual = rb"http://schemas.openxmlformats.org/(officeDocument|\w+ml)/2006/"
    with zipfile.ZipFile(io.BytesIO(saved(file))) as source, zipfile.ZipFile(strict, "w") as copy:
        for name in source.namelist():
            copy.writestr(name, re.sub(usual, rb"http://purl.oclc.org/ooxml/\1/", source.read(name)))
    assert text_of(file, strict.getvalue()) == "Gate\n"


@pytest.mark.parametrize(
    ("value", "pattern", "expected"),
    [
        (1840.5, "[$€-407]#,##0.00", "€1,840.50"),
        (725.255, '#,##0.00\\ "CHF"', "725.26 CHF"),
        (-12, '"$"#,##0_);[Red]\\("$"#,##0\\)', "($12)"),
        (-12, "£0.00", "-£12.00"),
        (-12, "0;[Red]0", "-12"),
        (0, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$-"),
        (2_500_000, '0.0,,"M"', "2.5M"),
        (2500, '[>=1000000]0.0,,"M";[>=1000]0.0,"k";0', "2.5k"),
        (0.1234, "0.0%", "12.3%"),
        (15, '0"%"', "15%"),
        (42, "00000", "00042"),
        (5551234, "000\\-0000", "555-1234"),
        (12345, "0.00E+00", "1.23E+04"),
        (1.5, "# ?/?", "1 1/2"),
        (0.1 + 0.2, "General", "0.3"),
        (7, 'General" kg"', "7 kg"),
        ("ten", '@" kg"', "ten kg"),
        (timedelta(seconds=75), "[ss]", "0:01:15"),
        (datetime(2024, 3, 1), "mmm-yy", "2024-03"),
        (datetime(2024, 3, 1), "mm-dd-yy", "2024-03-01"),
        (timedelta(hours=36), "[h]:mm", "36:00"),
    ],
)
def test_a_value_reads_as_its_format_shows_it(value, pattern, expected):
    assert shown(value, pattern) == expected


def test_a_cell_keeps_its_link_and_loses_what_is_struck():
    fee = CellRichText(
        TextBlock(InlineFont(strike=True), "45"), "60 m", TextBlock(InlineFont(vertAlign="superscript"), "2")
    )
    workbook = book(["a", "b"], ["Board", '=HYPERLINK("https://example.com/b","Log")'], [fee, 9], ["x", 5])
    workbook.active["A2"].hyperlink = "https://example.com/a"
    workbook.active["B3"].font = Font(strike=True)
    workbook.active["B4"].number_format = "[$€-2]0.00"
    assert text_of(workbook).endswith(
        "| [Board](https://example.com/a) | [Log](https://example.com/b) |\n| 60 m² |  |\n| x | €5.00 |\n"
    )


@pytest.mark.parametrize(
    ("rows", "headers"),
    [
        ([["Van", "Km", None, "Site", "Staff"], ["a", 1, None, "b", 2], ["c", 3]], [["Van", "Km"], ["Site", "Staff"]]),
        ([["Year", "Km", None, "Year", "Pay"], [2023, 1, None, 2020, 2]], [["Year", "Km"], ["Year", "Pay"]]),
        ([["Van", "Km", None, "Q1", "Q2"], ["a", 1, None, 4, 2], ["c", 3, None, 5, 6]], [["Van", "Km", "Q1", "Q2"]]),
    ],
)
def test_tables_side_by_side_are_apart_and_a_spacer_column_splits_none(rows, headers):
    assert [[cell.text for cell in found.header] for found in markup.blocks(text_of(book(*rows)))] == headers


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        (["It is ", run("not ", "<w:vanish/>"), "open."], "It is open."),
        (["Holds 10", run("9", '<w:position w:val="8"/>'), " items."], "Holds 10⁹ items."),
        (["Holds 10", run("9", '<w:position w:val="1"/>'), " items."], "Holds 109 items."),
        (["Wait 5 ", '<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>', "s."], "Wait 5 μs."),
        (["Load ", run("£", '<w:rFonts w:ascii="Symbol"/>'), " 80 at £2."], "Load ≤ 80 at £2."),
        (["Insured ", '<w:r><w:sym w:font="Wingdings" w:char="F0FE"/></w:r>'], "Insured ☑"),
        (["Pages 1", "<w:r><w:noBreakHyphen/></w:r>", "2."], "Pages 1-2."),
    ],
)
def test_hidden_text_goes_and_lifted_numbers_and_symbols_read_as_they_look(runs, expected):
    assert text_of(word(paragraph(*runs))) == f"{expected}\n"


def xlsx(fill):
    with xlsxwriter.Workbook(file := io.BytesIO()) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, ["Item", "Value"])
        sheet.write(1, 0, "Rent")
        fill(workbook, sheet)
    return parse.read(file.getvalue(), ".xlsx", Limits())


@pytest.mark.parametrize(
    ("value", "number", "expected"), [(12.5, 44, "$12.50"), (45562, 31, "2024-09-27"), (0.75, 20, "18:00")]
)
def test_a_format_that_the_file_names_only_by_number_is_known(value, number, expected):
    document = xlsx(lambda workbook, sheet: sheet.write(1, 1, value, workbook.add_format({"num_format": number})))
    assert f"| Rent | {expected} |" in document.text


def test_a_text_box_and_a_picture_over_a_sheet_are_kept():
    def fill(workbook, sheet):
        Image.new("RGB", (40, 40), "red").save(picture := io.BytesIO(), "PNG")
        sheet.insert_textbox(4, 0, "Due on Friday.")
        sheet.insert_image(9, 0, "plan.png", {"image_data": picture, "description": "Floor plan"})

    document = xlsx(fill)
    assert document.text.endswith(f"Due on Friday.\n\n![Floor plan](embedded:{next(iter(document.pictures))})\n")


def test_a_formula_that_was_never_calculated_is_reported():
    [notice] = parse.read(saved(book(["Item", "Total"], ["Rent", "=2*3"])), ".xlsx", Limits()).notices
    assert "formulas without a saved value (1)" in notice


@pytest.mark.parametrize(
    ("source", "start"),
    [
        (
            "Depot,2023,,2024,\n,Rent,Tax,Rent,Tax\nNorth,1,2,3,4",
            "| Depot | 2023 Rent | 2023 Tax | 2024 Rent | 2024 Tax |",
        ),
        ("Who,,Where,\nName,Role,Site,Room\nAda,Chef,Hull,B", "Who: Name, Role; Where: Site, Room\n\n| Name | Role |"),
        ("Name,Role,\nAda,Chef,away\nBo,Cook,", "| Name | Role |  |\n| --- | --- | --- |\n| Ada |"),
        (",Rent,Tax\nNorth,none,none\nSouth,1,2", "|  | Rent | Tax |\n| --- | --- | --- |\n| North |"),
        ("```csv\nName,Role\nAda,Chef\n```\n", "| Name | Role |\n| --- | --- |\n| Ada | Chef |\n"),
    ],
)
def test_a_table_has_the_header_that_names_its_columns(source, start):
    text = parse.read(source.encode(), ".csv", Limits()).text
    assert text.startswith(start) and "`" not in text
