"""Fonts that show other signs than their codes name: in Symbol, `m` is µ and `£` is ≤."""

import re

_SYMBOL = (
    " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",
    "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑",
)
_SIGNS = {
    "symbol": {**dict(enumerate(_SYMBOL[0], 0x20)), **dict(enumerate(_SYMBOL[1], 0xA0))},
    "wingdings": dict(zip(b"\x6f\xa8\x78\xfd\xfe\xfb\xfc\xdf\xe0\xe7\xe8\xa7", "☐☐☒☒☑✗✓←→←→▪", strict=True)),
    "wingdings2": dict(zip(b"\xa3\x4f\x50\x51\x52\x53\x54", "☐✗✓☒☑☒☒", strict=True)),
}
#: Programs move a symbol font's codes up by this much, into Unicode's private area.
PRIVATE = 0xF000
_FONT = re.compile(r"(?:[a-z]{6}\+)?(?:open)?(symbol|wingdings2?)(?:mt|-regular)?")


def as_shown(text: str, font: str, *, private_only: bool = False) -> str:
    """`private_only` is for a font that stands in only for those codes, or whose other codes are Unicode's."""
    if not (named := _FONT.fullmatch(re.sub(r"""[ '"]""", "", font.lower()))):
        return text
    signs = _SIGNS[named[1]]
    private = {PRIVATE + code: sign for code, sign in signs.items()}
    return text.translate(private if private_only else private | signs)
