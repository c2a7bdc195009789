"""Pictures inside documents, and picture files. The text in them is read where OCR is installed."""

import io
from itertools import islice
from typing import Any

from PIL import Image, ImageOps, ImageSequence

from wiki_pipeline.errors import NothingToRead, Unreadable
from wiki_pipeline.hashing import hash_bytes
from wiki_pipeline.parse import tools
from wiki_pipeline.parse.readers import ocr
from wiki_pipeline.parse.readers.draft import Draft, image
from wiki_pipeline.parse.readers.pdf import typeset
from wiki_pipeline.records import ParsedDocument
from wiki_pipeline.settings.limits import Limits

#: The shares of a picture that are cut off at its left, top, right and bottom.
Crop = tuple[float, ...]

_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "TIFF", "BMP")
_SHOWN_BY_BROWSERS = {"PNG": "png", "JPEG": "jpg", "GIF": "gif", "WEBP": "webp"}
_LONGEST_SIDE = 2000
#: A logo or a button has fewer.
_FEWEST_LETTERS = 20
_FEWEST_PIXELS = 10_000
#: OCR takes seconds for each, and a document has a time limit.
_MOST_READ = 60


def read(data: bytes, limits: Limits) -> ParsedDocument:
    if not tools.has_ocr():
        raise Unreadable(f"it is a picture; {tools.ADD_OCR}")
    opened = Image.open(io.BytesIO(data), formats=_FORMATS)
    frames = islice(ImageSequence.Iterator(opened), None if opened.format == "TIFF" else 1)
    scans = [_scan(_as_shown(frame)) for frame in frames]
    if sum(scan.letters for scan in scans) < _FEWEST_LETTERS:
        raise NothingToRead("the picture holds no text, or only a few words")
    draft = typeset.write([typeset.Page(scan.lines, confidence=scan.confidence) for scan in scans])
    if len(scans) == 1:
        add_picture(draft, data, "", read_text=False)
    return draft.document()


def add_picture(draft: Draft, data: bytes, description: str, crop: Crop = (), *, read_text: bool = True) -> None:
    """One that comes again, as a logo on each slide does, is added once. A vector drawing leaves its description."""
    if (data, crop) in draft.seen_pictures:
        return
    draft.seen_pictures.add((data, crop))
    try:
        opened = Image.open(io.BytesIO(data), formats=_FORMATS)
        picture = _as_shown(opened)
        if any(crop):  # what was cropped away may be meant for nobody
            (left, top, right, bottom), (width, height) = (max(share, 0) for share in crop), picture.size
            picture = picture.crop((left * width, top * height, (1 - right) * width, (1 - bottom) * height))
        suffix = _SHOWN_BY_BROWSERS.get(opened.format or "")
        if not suffix or any(crop) or max(picture.size) > _LONGEST_SIDE:
            data, suffix = encoded(picture)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        draft.block(image(description, "embedded:image"))
        return
    draft.picture(f"{hash_bytes(data)}.{suffix}", data, description)
    if not read_text or not tools.has_ocr():
        return
    if len(draft.pictures) == _MOST_READ + 1:
        draft.notices.append(f"only its first {_MOST_READ} pictures were read by OCR")
    if len(draft.pictures) <= _MOST_READ and (scan := _scan(picture)).letters >= _FEWEST_LETTERS:
        with draft.read_by_ocr(scan.confidence):
            draft.block(typeset.write([typeset.Page(scan.lines)], headings=False).markdown().rstrip())


def crop_of(holder: Any) -> Crop:
    """`holder` is the Office XML that shows a picture."""
    for old in holder.iter("{*}imagedata"):  # in fractions, or with an "f" in 65536ths
        edges = (old.get(f"crop{side}", "0") for side in ("left", "top", "right", "bottom"))
        return tuple(float(edge[:-1]) / 65536 if edge.endswith("f") else float(edge) for edge in edges)
    cropping: Any = next(holder.iter("{*}srcRect"), {})
    written = (cropping.get(side, "0") for side in "ltrb")
    return tuple(float(share[:-1]) / 100 if "%" in share else int(share) / 1e5 for share in written)


def encoded(picture: Image.Image) -> tuple[bytes, str]:
    """The bytes of a copy that suits a page, and their suffix."""
    copy, file = picture.convert("RGB"), io.BytesIO()
    copy.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    is_drawing = copy.getcolors(4096) is not None
    copy.save(file, "PNG" if is_drawing else "JPEG", quality=85)
    return file.getvalue(), "png" if is_drawing else "jpg"


def _as_shown(picture: Image.Image) -> Image.Image:
    """Upright, and on white where it is transparent."""
    upright = ImageOps.exif_transpose(picture).convert("RGBA")
    return Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright).convert("RGB")


def _scan(picture: Image.Image) -> ocr.Scan:
    is_ornament = picture.width * picture.height < _FEWEST_PIXELS or min(picture.size) < 16
    return ocr.Scan([], 0) if is_ornament else ocr.scan(picture)
