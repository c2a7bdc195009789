"""OCR on ten printed pages: `python -m benchmarks.ocr DATA LATIN_FONT CHINESE_FONT`.

Five English and five Chinese pages of the APISIX manual's prose are printed in 11-point type on A4 at 200 dpi,
slightly askew, and saved as PDFs with no text. A word is right if it is in the longest common subsequence of the
page and its reading, case aside. In Chinese each character is a word. Seconds are CPU time.
"""

import io
import re
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont
from rapidfuzz.distance import LCSseq
from rapidocr import RapidOCR

from benchmarks.harness import print_table
from wiki_pipeline import markup, parse
from wiki_pipeline.parse.readers.ocr import THREADS
from wiki_pipeline.settings.limits import Limits
from wiki_pipeline.text.scripts import HAN

DPI, PAGES, LINES = 200, 5, 40
WIDTH, HEIGHT, MARGIN, SIZE = 1654, 2339, 200, round(11 * DPI / 72)


def words(text: str) -> list[str]:
    return re.findall(rf"[{HAN}]|[a-z0-9]+", text.lower())


def prose_lines(folder: Path, font: ImageFont.FreeTypeFont) -> Iterator[str]:
    for path in sorted(folder.rglob("*.md")):
        for block in markup.blocks(path.read_text("utf-8")):
            if block.kind == "paragraph" and len(text := " ".join(markup.inline(block.text).split())) > 80:
                line = ""
                for piece in re.findall(r"[!-~]+ ?|.", text):
                    if font.getlength(line + piece) > WIDTH - 2 * MARGIN:
                        yield line
                        line = ""
                    line += piece
                yield from (line, "")


def printed(lines: list[str], font: ImageFont.FreeTypeFont, slant: float) -> Image.Image:
    page = Image.new("L", (WIDTH, HEIGHT), "white")
    for number, line in enumerate(lines):
        ImageDraw.Draw(page).text((MARGIN, MARGIN + 1.5 * SIZE * number), line, font=font, fill="black")
    return page.rotate(slant, Image.Resampling.BICUBIC, fillcolor="white")


def as_pdf(page: Image.Image) -> bytes:
    page.save(file := io.BytesIO(), "PDF", resolution=DPI)
    return file.getvalue()


def measure(folder: Path, font_file: str, alone: RapidOCR) -> tuple[str, ...]:
    font = ImageFont.truetype(font_file, SIZE)
    source, total, right, seconds = prose_lines(folder, font), 0, [0, 0], [0.0, 0.0]
    for number in range(PAGES):
        lines = [next(source) for _ in range(LINES)]
        page, due = printed(lines, font, (number - 2) * 0.4), words(" ".join(lines))
        data, started = as_pdf(page), time.process_time()
        ours = re.sub(r"\[Read by OCR.*", "", parse.read(data, ".pdf", Limits()).text)
        between = time.process_time()
        theirs = " ".join(alone(page.convert("RGB")).txts)
        seconds = [seconds[0] + between - started, seconds[1] + time.process_time() - between]
        right = [count + LCSseq.similarity(due, words(text)) for count, text in zip(right, (ours, theirs), strict=True)]
        total += len(due)
    return f"{total:,}", *(f"{count / total:.1%}" for count in right), *(f"{each / PAGES:.1f}" for each in seconds)


def main(data: Path, latin_font: str, chinese_font: str) -> None:
    threads = {"EngineConfig.onnxruntime.intra_op_num_threads": THREADS}
    alone = RapidOCR(params={"Global.log_level": "critical", **threads})
    first = printed(["Both load their models on this page."], ImageFont.truetype(latin_font, SIZE), 0).crop(
        (0, 0, 999, 999)
    )
    alone(first.convert("RGB"))
    parse.read(as_pdf(first), ".pdf", Limits())
    languages = (("English", "en", latin_font), ("Chinese", "zh", chinese_font))
    print_table(
        ("Pages", "Words", "Right", "Right, RapidOCR alone", "Seconds a page", "Seconds, RapidOCR alone"),
        ((name, *measure(data / "apisix" / "docs" / code, font, alone)) for name, code, font in languages),
    )


if __name__ == "__main__":
    if len(sys.argv) != 4:
        raise SystemExit(__doc__)
    main(Path(sys.argv[1]), *sys.argv[2:])
