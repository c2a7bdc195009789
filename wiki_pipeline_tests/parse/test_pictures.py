"""Scans, picture files, and pictures inside documents."""

import io
import re
import zipfile

import docx
import pptx
import pytest
from PIL import Image, ImageDraw, ImageFont

from wiki_pipeline import parse
from wiki_pipeline.errors import Unreadable
from wiki_pipeline.parse import tools
from wiki_pipeline.settings.limits import Limits
from wiki_pipeline.sources.sorting import ONCE_SHOWN

NOTICE = ["The boiler is serviced every October.", "Call the caretaker before you start.", "Keep the door shut."]
needs_ocr = pytest.mark.skipif(not tools.has_ocr(), reason="needs the ocr extra")


@pytest.fixture
def no_ocr(monkeypatch):
    monkeypatch.setattr(tools, "has_ocr", lambda: False)


def saved(thing, *arguments):
    thing.save(file := io.BytesIO(), *arguments)
    return file.getvalue()


def notice(lines=NOTICE):
    picture = Image.new("RGB", (480, 360), "white")
    ImageDraw.Draw(picture).text((20, 30), "\n".join(lines), "black", ImageFont.load_default(24), spacing=12)
    return picture


def word_file(picture):
    document = docx.Document()
    document.add_heading("Boiler", 1)
    document.add_paragraph("The Boiler is a heater in the cellar.")
    document.add_picture(io.BytesIO(saved(picture, "PNG")))
    return saved(document)


def read(data, suffix):
    return parse.read(data, suffix, Limits())


def words(document):
    return " ".join(document.text.split())


@needs_ocr
@pytest.mark.parametrize(
    "turn", [0, pytest.param(90, marks=pytest.mark.slow), pytest.param(180, marks=pytest.mark.slow)]
)
def test_a_scan_is_read_and_marked_with_its_page_and_confidence(turn):
    document = read(saved(notice().rotate(turn, expand=True), "PDF"), ".pdf")
    assert re.fullmatch(rf"{' '.join(NOTICE)} \[Read by OCR: page 1, confidence 9\d%\]", words(document))
    assert all(chunk.page == 1 and chunk.ocr_confidence > 0.9 for chunk in document.sections[0].chunks)


@needs_ocr
def test_text_in_a_picture_inside_a_word_file_is_read():
    assert NOTICE[0] in words(read(word_file(notice()), ".docx"))


def test_without_ocr_a_scan_names_the_command_that_adds_it(no_ocr):
    with pytest.raises(Unreadable, match="uv sync --extra ocr"):
        read(saved(notice(), "PDF"), ".pdf")


def test_a_slide_keeps_a_picture_once_and_without_what_was_cropped_away(no_ocr):
    deck, picture = pptx.Presentation(), Image.new("RGB", (200, 100), "blue")
    picture.paste("red", (100, 0, 200, 100))
    for _ in range(2):
        shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
        shapes.add_picture(io.BytesIO(saved(picture, "PNG")), 0, 0).crop_right = 0.5
    document = read(saved(deck), ".pptx")
    ((name, data),) = document.pictures.items()
    assert document.text.count(f"(embedded:{name})") == 1
    assert Image.open(io.BytesIO(data)).getcolors() == [(100 * 100, (0, 0, 255))]


def test_a_picture_in_a_word_file_reaches_the_page_and_an_edit_to_it_alone_is_published(build_wiki):
    def shown():
        (file,) = re.findall(r"images/\w+\.png", project.wiki().page("Boiler").markdown)
        return Image.open(project.home / "pages" / file).getpixel((0, 0))

    project = build_wiki({"boiler.docx": word_file(Image.new("RGB", (90, 90), "blue"))})
    assert shown() == (0, 0, 255)
    assert project.build({"boiler.docx": word_file(Image.new("RGB", (90, 90), "red"))}).published
    assert shown() == (255, 0, 0)


@needs_ocr
def test_a_picture_file_is_a_document_only_if_it_has_text_and_no_document_shows_it(build_wiki):
    files = {
        "pay.md": "---\nprincipals: [group:hr]\n---\n# Pay\n\n![Bands](img/pay%20(1).png)\n",
        "img/pay (1).png": saved(notice(["The bonus of the board is 4,200 crowns."]), "PNG"),
        "notice.jpg": saved(notice(), "JPEG"),
        "logo.png": saved(Image.new("RGB", (64, 64), "blue"), "PNG"),
    }
    project = build_wiki(files)
    assert project.column("SELECT path FROM documents ORDER BY 1") == ["notice.jpg", "pay.md"]
    counts = project.report.documents
    assert (counts.added, counts.failed, [one.example for one in counts.skipped]) == (2, 0, ["logo.png"])
    again = project.build()
    assert not again.published and (again.documents.unchanged, again.documents.skipped) == (2, counts.skipped)
    assert [finding.paths for finding in project.wiki().health("unread").findings] == [("logo.png",)]


@needs_ocr
@pytest.mark.parametrize("page", [None, "---\nprincipals: [group:hr]\n---\n# Pay\n\nAsk the board.\n"])
def test_a_picture_that_a_document_no_longer_shows_is_read_only_once_it_is_renamed(build_wiki, page):
    picture = saved(notice(["The bonus of the board is 4,200 crowns."]), "PNG")
    files = {"pay.md": "---\nprincipals: [group:hr]\n---\n# Pay\n\n![Bands](bands.png)\n", "bands.png": picture}
    project = build_wiki(files | {"boiler.md": "# Boiler\n\nIt heats.\n"})
    for change in ({"pay.md": page}, {"boiler.md": "# Boiler\n\nIt heats water.\n"}):
        assert [one.reason for one in project.build(change).documents.skipped] == [ONCE_SHOWN]
        assert not project.column("SELECT path FROM documents WHERE text LIKE '%crowns%'")
    project.build({"bands.png": None, "open.png": picture})
    assert project.column("SELECT path FROM documents WHERE text LIKE '%crowns%'") == ["open.png"]


def test_a_picture_in_an_archive_is_kept_until_a_document_shows_it(build_wiki, no_ocr):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("plan.png", saved(Image.new("RGB", (90, 90), "blue"), "PNG"))
    project = build_wiki({"site.zip": file.getvalue(), "boiler.md": "# Boiler\n\nIt heats.\n"})
    project.wiki().gc()
    project.build({"boiler.md": "# Boiler\n\nIt heats.\n\n![Plan](site.zip/plan.png)\n"})
    assert re.search(r"images/\w+\.png", project.wiki().page("Boiler").markdown)
