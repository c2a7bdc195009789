"""A document that refers to a file outside the source never gets that file's content."""

import io
import re
import zipfile

import pytest

from wiki_pipeline import parse
from wiki_pipeline.errors import Unreadable
from wiki_pipeline.settings.limits import Limits
from wiki_pipeline_tests.wikis import SAMPLE

SECRET = "outsidewords"


@pytest.fixture
def outside(tmp_path):
    (tmp_path / "outside.svg").write_text(f"<p>{SECRET}</p>")
    return tmp_path / "outside.svg"


def outcome(data, suffix):
    try:
        return repr(parse.read(data, suffix, Limits()))
    except Unreadable as error:
        return str(error)


def zipped(parts):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("suffix", "source"),
    [
        (".rst", ".. include:: PATH\n\n.. literalinclude:: PATH\n\n.. raw:: html\n   :file: PATH"),
        (".rst", ".. csv-table::\n   :file: PATH\n\n.. csv-table::\n   :url: file://PATH"),
        (".rst", ".. |a| raw:: html\n   :file: PATH\n\n|a|\n\n.. image:: PATH\n   :loading: embed"),
        (".md", '--8<-- "PATH"\n\n{% include PATH %}\n\n![[PATH]]'),
        (".html", '<iframe src="file://PATH"></iframe><object data="PATH"></object><img src="file://PATH">'),
        (".xhtml", '<!DOCTYPE html [<!ENTITY a SYSTEM "file://PATH">]><p>&a;</p>'),
    ],
)
def test_an_include_is_not_followed(outside, suffix, source):
    found = outcome(f"{source}\n\nOwn words.\n".replace("PATH", str(outside)).encode(), suffix)
    assert "Own words." in found and SECRET not in found


@pytest.mark.parametrize("suffix", [".docx", ".pptx", ".xlsx"])
def test_an_entity_in_an_office_file_is_not_fetched(outside, suffix):
    outside.write_text(SECRET)
    declaration = f'?><!DOCTYPE a [<!ENTITY a SYSTEM "{outside.as_uri()}">]>'.encode()
    with zipfile.ZipFile(next(SAMPLE.rglob(f"*{suffix}"))) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    changed = 0
    for name, content in parts.items():
        content, count = re.subn(rb"(?=</(?:[wa]:t|t|dc:creator)>)", b"&a;", content)
        if count:
            changed += 1
            body = content.partition(b"?>")[2] if content.startswith(b"<?xml") else content
            parts[name] = b'<?xml version="1.0"' + declaration + body
    assert changed and SECRET not in outcome(zipped(parts), suffix)


def test_a_book_takes_no_chapter_or_entity_from_outside_itself(outside):
    package = f"""<!DOCTYPE p [<!ENTITY a SYSTEM "{outside.as_uri()}">]><p><title>Book &a;</title>
    <item id="a" href="{outside}" media-type="text/html"/><itemref idref="a"/></p>"""
    found = outcome(zipped({"META-INF/container.xml": '<c><rootfile full-path="p"/></c>', "p": package}), ".epub")
    assert "is missing" in found and SECRET not in found
