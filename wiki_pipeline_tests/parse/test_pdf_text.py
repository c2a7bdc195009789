"""PDF pages read as they are shown."""

import re

import pytest

from wiki_pipeline import parse
from wiki_pipeline.parse.readers.pdf.right_to_left import in_reading_order
from wiki_pipeline.settings.limits import Limits

# The codes from 200 on are the Hebrew alphabet.
HEBREW = " ".join(f"/uni{code:04X}" for code in range(0x5D0, 0x5EB))


def pdf(content, page="", size=(612, 792)):
    font = f"/Subtype/Type1/BaseFont/Plain/FirstChar 0/Widths[{'500 ' * 256}]/Encoding<</Differences[200 {HEBREW}]>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/MediaBox[0 0 {size[0]} {size[1]}]/Contents 4 0 R/Resources<</Font<</F<<{font}>>>>>>{page}>>",
        f"<</Length {len(content)}>>\nstream\n{content}\nendstream",
    ]
    body = "".join(f"{number} 0 obj\n{source}\nendobj\n" for number, source in enumerate(objects, 1))
    return parse.read(f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF\n".encode("latin-1"), ".pdf", Limits())


def text_of(*arguments, **options):
    return pdf(*arguments, **options).text


def at(x, y, text, size=10, turn="1 0 0 1"):
    codes = bytes(ord(letter) if letter.isascii() else ord(letter) - 0x5D0 + 200 for letter in text)
    return f"BT /F {size} Tf {turn} {x} {y} Tm <{codes.hex()}> Tj ET\n"


def ruled(*rows):
    return "".join(
        f"{100 + 100 * column} {400 - 30 * row} 100 30 re S\n{at(105 + 100 * column, 410 - 30 * row, text)}"
        for row, texts in enumerate(rows)
        for column, text in enumerate(texts)
    )


TABLE = ruled(["Carrier", "Price"], ["Heron", "7.40"], ["Plover", "3.25"])
ROWS = "| Carrier | Price |\n| --- | --- |\n| Heron | 7.40 |\n| Plover | 3.25 |\n"


@pytest.mark.parametrize("turn", ["0 1 -1 0 612 0", "0 -1 1 0 0 700", "-1 0 0 -1 612 792"])
@pytest.mark.parametrize("page", ["", "/Rotate 90"])
def test_a_page_is_read_whichever_way_it_is_turned(turn, page):
    assert text_of(f"{turn} cm\n{at(100, 480, 'Rates for May.')}{TABLE}", page) == f"Rates for May.\n\n{ROWS}"


def test_a_sideways_table_is_kept_beside_upright_text():
    words = "The rates of all carriers are in the table that is printed sideways."
    assert text_of(f"{at(72, 690, words)}0 1 -1 0 612 0 cm\n{TABLE}") == f"{words}\n\n{ROWS}"


@pytest.mark.parametrize(
    "watermark",
    [at(110, 340, "DRAFT", 40, ".7 .7 -.7 .7"), at(90, 370, "DRAFT", 60), "0.8 g " + at(90, 90, "COPY", 60)],
)
def test_a_watermark_is_not_text(watermark):
    assert text_of(TABLE + watermark) == ROWS


def test_superscripts_stay_apart_and_struck_text_goes():
    line = at(100, 500, "Up to 10") + at(140, 504, "6", 6) + at(143, 500, " cost 4560 euros.")
    strike, underline = "173 503 m 183 503 l S\n", "183 498.5 m 193 498.5 l S\n"
    assert text_of(line + strike + underline) == "Up to 10⁶ cost 60 euros.\n"
    assert text_of("BT /F 10 Tf 100 500 Td (Pay 250) Tj /F 7 Tf 4 Ts (1) Tj ET") == "Pay 250¹\n"


def test_the_values_of_a_form_stand_by_their_labels():
    fields = [
        "/Rect[202 372 298 398]/Parent<</FT/Tx/V(Heron Ltd)>>",
        "/Rect[202 342 298 368]/FT/Ch/V(n)/Opt[[(n)(North)]]",
        "/Rect[202 312 222 338]/FT/Btn/AS/Yes",
        "/Rect[202 282 298 308]/FT/Tx/Ff 8192/V(secret)",
        "/Rect[202 282 298 308]/FT/Tx/F 2/V(hidden)",
    ]
    page = f"/Annots[{''.join(f'<</Subtype/Widget{field}>>' for field in fields)}]"
    labels = ruled(["Field", "Value"], ["Name", "_____"], ["Zone", ""], ["Insured", ""], ["PIN", ""])
    assert text_of(labels, page).endswith("| Name | Heron Ltd |\n| Zone | North |\n| Insured | ☒ |\n| PIN |  |\n")


def test_a_right_to_left_table_starts_at_the_right():
    table = ruled(["מחיר"[::-1], "שם"[::-1]], ["120", "שרת ראשי"[::-1]])
    assert text_of(table) == "| שם | מחיר |\n| --- | --- |\n| שרת ראשי | 120 |\n"


@pytest.mark.parametrize(
    ("drawn", "expected"),
    [
        (".םימי 35 ךשמב", "במשך 35 ימים."),
        ("(הליל לכב) Amazon S3 לש יוביג", "גיבוי של Amazon S3 (בכל לילה)"),
        (")הליל( 1,250.50 ריחמ", "מחיר 1,250.50 (לילה)"),
        ("The words םלוע םולש greet you", "The words שלום עולם greet you"),
        ("١٢ \ufee1\ufefc\ufeb3", "سلام ١٢"),
    ],
)
def test_right_to_left_text_is_put_in_reading_order(drawn, expected):
    assert in_reading_order(drawn) == expected


def test_boxes_side_by_side_are_read_one_after_the_other():
    boxes = "".join(
        f"{x} 500 200 60 re S\n" + "".join(at(x + 5, 545 - 14 * row, line) for row, line in enumerate(lines))
        for x, lines in ((72, ["Bill to", "Acme", "Leeds"]), (320, ["Ship to", "Depot", "York"]))
    )
    assert text_of(boxes).split() == ["Bill", "to", "Acme", "Leeds", "Ship", "to", "Depot", "York"]


def test_a_spread_is_read_page_by_page():
    lines = [
        at(x, 500 - 14 * row, f"The {side} page says this in line {row}.")
        for row in range(3)
        for x, side in ((72, "left"), (684, "right"))
    ]
    text = text_of("".join(lines), size=(1224, 792))
    assert "|" not in text
    assert text.rindex("left") < text.index("right")


def test_a_link_keeps_its_address_in_prose_and_in_a_table():
    def annotation(left, bottom, right, address):
        return f"<</Subtype/Link/Rect[{left} {bottom} {right} {bottom + 12}]/A<</S/URI/URI({address})>>>>"

    links = annotation(120, 478, 160, "https://example.com/rates") + annotation(105, 378, 130, "https://example.com/h")
    assert text_of(at(100, 480, "See our list of rates.") + TABLE, f"/Annots[{links}]") == (
        "See [our list](https://example.com/rates) of rates.\n\n"
        + ROWS.replace("Heron", "[Heron](https://example.com/h)")
    )


def test_a_picture_is_kept_as_the_page_shows_it():
    picture = "q 100 0 0 100 100 500 cm BI /W 1 /H 1 /BPC 8 /CS /RGB /F /AHx ID 0000FF> EI Q\n"
    assert re.fullmatch(
        r"The plan\.\n\n!\[Picture on page 1\]\(embedded:\w{32}\.png\)\n", text_of(at(100, 700, "The plan.") + picture)
    )


@pytest.mark.parametrize("places", [["612 0 0 396 0 0", "612 0 0 396 0 396"], ["470 0 0 640 70 70"]])
def test_a_scan_in_strips_or_within_margins_is_known_under_a_long_stamp(places, monkeypatch):
    monkeypatch.setattr(parse.tools, "has_ocr", lambda: False)
    scan = "".join(f"q {place} cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID FF> EI Q\n" for place in places)
    stamp = "Filed with the harbour office on 3 May under the number 4471, as the second of nine exhibits"
    assert "page 1 may be scanned" in pdf(scan + at(40, 770, stamp)).notices[0]


def test_a_table_that_rules_only_its_columns_keeps_its_rows():
    lines = [("Wrap", "4", "48.00"), ("Crates of", "10", "75.00"), ("oak", "", ""), ("Delivery", "1", "20.00")]
    body = "".join(f"{100 + 100 * column} 300 100 100 re S\n" for column in range(3)) + "".join(
        at(105 + 100 * column, 385 - 15 * row, text)
        for row, line in enumerate(lines)
        for column, text in enumerate(line)
    )
    rows = "| Wrap | 4 | 48.00 |\n| Crates of oak | 10 | 75.00 |\n| Delivery | 1 | 20.00 |\n"
    assert text_of(ruled(["Item", "Count", "Sum"]) + body).endswith(rows)


@pytest.mark.parametrize(
    "stamp",
    [
        "q 1 0 0 rg " + at(150, 690, "CONFIDENTIAL COPY", 22) + at(150, 380, "CONFIDENTIAL COPY", 22) + " Q ",
        "q 0.8 g " + at(150, 680, "SAMPLE", 50, "0.996 0.087 -0.087 0.996") + " Q ",
        "q 0.85 g " + "".join(at(120, y, "ada@example.com", 12) for y in (700, 550, 380)) + " Q ",
    ],
)
def test_a_stamp_across_the_text_goes_from_the_whole_page(stamp):
    page = "".join(at(100, 700 - 12 * n, "The depot opens at six and shuts at ten in the evening.") for n in range(3))
    assert text_of(stamp + page + TABLE) == text_of(page + TABLE)


def test_clauses_whose_labels_stand_apart_are_no_table():
    clauses = [("4.1", "It runs a year."), ("4.2", "It ends"), ("(a)", "by post, or"), ("(b)", "by hand.")]
    page = "".join(
        at(100, 700 - 12 * n, label) + at(140, 700 - 12 * n, text) for n, (label, text) in enumerate(clauses)
    )
    assert text_of(page) == "\n\n".join(map(" ".join, clauses)) + "\n"
