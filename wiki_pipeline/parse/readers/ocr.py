"""The lines of text in a picture, by RapidOCR on ONNX Runtime."""

import re
from functools import cache
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from wiki_pipeline.parse.readers.pdf.reading_order import Line, Word, in_order
from wiki_pipeline.runtime.process import cores

#: Several workers read at once, and ONNX Runtime's threads spin while they wait for each other.
THREADS = max(1, min(cores() // 2, 4))
_LEAST_CONFIDENCE = 0.6  # of a line; specks and drawings are read with less
_UPRIGHT_CONFIDENCE = 0.9
#: Layout rules count in points, so a picture is scaled until its usual line is this high.
_BODY_SIZE = 10.0


class Scan(NamedTuple):
    lines: list[Line]
    confidence: float  # the mean over its characters

    @property
    def letters(self) -> int:
        return sum(len(re.findall(r"\w", word.text)) for line in self.lines for word in line.words)


class _Found(NamedTuple):
    text: str
    score: float
    corners: Any  # clockwise from the top left

    @property
    def width(self) -> float:
        return float(np.linalg.norm(self.corners[1] - self.corners[0]))

    @property
    def height(self) -> float:
        return float(np.linalg.norm(self.corners[3] - self.corners[0]))


def scan(picture: Image.Image) -> Scan:
    """A page that lies on its side or its head is turned first."""
    found = _recognised(picture)
    if len(found) > 2 and _uprightness(found) < _UPRIGHT_CONFIDENCE:
        is_sideways = 2 * sum(one.height > one.width for one in found) > len(found)
        turned = (_recognised(picture.rotate(turn, expand=True)) for turn in ((90, 270) if is_sideways else (180,)))
        found = max([found, *turned], key=_uprightness)
    if not (found := [one for one in found if one.score >= _LEAST_CONFIDENCE]):
        return Scan([], 0)
    lines = in_order(_words(found))
    return Scan(lines, float(np.average([one.score for one in found], weights=[len(one.text) for one in found])))


@cache
def _engine() -> Any:
    import rapidocr

    # Given no paths it would download any model that it misses. These are in its wheel.
    models = Path(rapidocr.__file__).parent / "models"
    return rapidocr.RapidOCR(
        params={
            "Det.model_path": str(models / "PP-OCRv6_det_small.onnx"),
            "Rec.model_path": str(models / "PP-OCRv6_rec_small.onnx"),
            "Global.use_cls": False,  # it turns single lines, at times wrongly, and leaves their order reversed
            "Global.text_score": 0.0,
            "Global.log_level": "critical",
            "EngineConfig.onnxruntime.intra_op_num_threads": THREADS,
        }
    )


def _recognised(picture: Image.Image) -> list[_Found]:
    result = _engine()(picture)
    if not getattr(result, "txts", None):
        return []
    found = zip(result.txts, result.scores, result.boxes, strict=True)
    return [_Found(text.strip(), score, corners) for text, score, corners in found if text.strip()]


def _uprightness(found: list[_Found]) -> float:
    return sum(one.score for one in found if one.width > one.height) / (len(found) or 1)


def _words(found: list[_Found]) -> list[Word]:
    """With the page's slant taken out. Each word has the share of its line's width that it has of its characters."""
    usual = median(one.height for one in found for _ in one.text)
    across = np.sum([one.corners[1] - one.corners[0] for one in found], axis=0)
    cosine, sine = across / (np.linalg.norm(across) or 1) * _BODY_SIZE / usual
    words = []
    for one in found:
        (x, y), width = one.corners.mean(axis=0), one.width * _BODY_SIZE / usual
        left, middle = float(x * cosine + y * sine) - width / 2, float(y * cosine - x * sine)
        # A box's height varies with the letters in it, so only large differences are those of type sizes.
        size = _BODY_SIZE * (1 if one.height < 1.3 * usual else 1.4 if one.height < 1.9 * usual else 2)
        for word in re.finditer(r"\S+", one.text):
            start, end = (left + width * at / len(one.text) for at in word.span())
            words.append(Word(word[0], start, end, middle - size / 2, middle + size / 2, size))
    return words
