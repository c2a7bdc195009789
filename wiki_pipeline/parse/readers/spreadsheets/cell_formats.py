"""A spreadsheet's value as its number format shows it. Dates are written the ISO way, which is never ambiguous."""

import operator
import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

_TOKEN = re.compile(r'"[^"]*"|\[[^]]*\]|[\\_*].|general|e[+-]|.', re.I | re.S)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)\s*(-?\d+(?:\.\d+)?)\]")
_COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
#: The signs that a shown number is below zero.
LOSS = re.compile(r"[-−(▲△▼]|[CD]R", re.I)
_DIGITS = ("0", "#", "?")
_EXACT = Context(prec=1000, rounding=ROUND_HALF_UP)
_LONGEST_FORMAT = 255


def shown(value: object, pattern: str) -> str:
    sections = _sections(pattern)
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        clock = f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}"
        has_seconds = any(token.lower() in ("s", "[s]", "[ss]") for token in sections[0])
        return f"{clock}:{seconds:02}" if has_seconds else clock
    if isinstance(value, time):
        return value.isoformat("seconds" if "s" in pattern.lower() or not pattern else "minutes")
    if isinstance(value, date):
        codes = {token.lower() for token in sections[0]}
        if "y" in codes and not codes & {"d", "h"}:
            return value.isoformat()[: 7 if "m" in codes else 4]
        if isinstance(value, datetime):
            return str(value.date() if value.time() == time() else value.replace(microsecond=0))
    if not isinstance(value, int | float):
        text, tokens = str(value).replace("_x000D_", "").strip(), sections[-1]
        return (
            "".join(text if one == "@" else _literal(one) for one in tokens).strip() if text and "@" in tokens else text
        )
    tokens, is_signed = _section_for(value, sections)
    text = " ".join(_number(abs(value), tokens).split())
    return f"-{text}" if is_signed and value < 0 and re.search("[1-9]", text) else text


@lru_cache(maxsize=256)
def _sections(pattern: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(pattern[:_LONGEST_FORMAT] or "General"):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _section_for(value: float, sections: list[list[str]]) -> tuple[list[str], bool]:
    """The section for this value, and whether a minus sign is still to be written."""
    conditions = [next(filter(None, map(_CONDITION.fullmatch, tokens)), None) for tokens in sections]
    if any(conditions):
        for tokens, found in zip(sections, conditions, strict=True):
            if not found or _COMPARE.get(found[1], operator.ne)(value, float(found[2])):
                return tokens, not {"-", "\\-", "(", "\\("} & set(tokens)
        return ["General"], True
    if value < 0 and len(sections) > 1:
        # Some formats mark a loss by its colour alone, which text cannot show.
        return sections[1], not LOSS.search("".join(map(_literal, sections[1])))
    return sections[2 if value == 0 and len(sections) > 2 else 0], True


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    if len(token) == 1:
        return token
    return {'"': token[1:-1], "\\": token[1:], "_": " "}.get(token[0], "")


def _number(value: float, tokens: list[str]) -> str:
    general = f"{value:.15g}" if isinstance(value, float) else str(value)
    places = [at for at, token in enumerate(tokens) if token in _DIGITS]
    if not places:
        return "".join(general if token.lower() in ("general", "@") else _literal(token) for token in tokens)
    start, end = places[0] - (tokens[places[0] - 1 : places[0]] == ["."]), places[-1] + 1
    if "/" in tokens[start : end + 1]:
        fraction = Fraction(value).limit_denominator(1000)
        whole, rest = divmod(fraction, 1)
        return f"{whole or ''} {rest or ''}" if fraction else "0"
    number = Decimal(general) * 100 ** tokens.count("%")
    while tokens[end : end + 1] == [","]:  # each comma after the digits stands for a thousand
        number, end = number / 1000, end + 1
    before, after = ("".join(map(_literal, part)) for part in (tokens[:start], tokens[end:]))
    return before + _digits(number, tokens[start : places[-1] + 1]) + after


def _digits(number: Decimal, tokens: list[str]) -> str:
    exponent = next((at for at, token in enumerate(tokens) if token.lower() in ("e+", "e-")), None)
    mantissa = tokens[:exponent]
    point = mantissa.index(".") if "." in mantissa else len(mantissa)
    whole, decimals = mantissa[:point], [token for token in mantissa[point:] if token in _DIGITS]
    if exponent is not None:
        return f"{float(number):.{len(decimals)}E}"
    left, _, right = f"{_EXACT.quantize(number, Decimal(1).scaleb(-len(decimals))):f}".partition(".")
    right = right.rstrip("0").ljust(decimals.count("0"), "0")
    left = left.lstrip("0").zfill(whole.count("0")) or ("" if set(whole) == {"?"} else "0")
    if "," in whole:
        left = f"{int(left):,}"
    else:  # filled from the right, between literals such as the hyphens of a phone number
        written = ""
        for token in reversed(whole):
            left, written = (left[:-1], left[-1:] + written) if token in _DIGITS else (left, _literal(token) + written)
        left += written
    return f"{left}.{right}" if right else left
