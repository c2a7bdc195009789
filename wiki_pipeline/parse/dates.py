"""Dates as people write them."""

import re
from contextlib import suppress
from datetime import datetime

from dateutil import parser

_YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")
_CHINESE = re.compile(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]")
_LONGEST = 80


def moment_of(text: str) -> datetime:
    """Raises ValueError unless the text names one whole day: "May 2024" and "01/02/2024" do not."""
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if len(text) <= _LONGEST and _YEAR.search(text):
        text = _CHINESE.sub(r"\1-\2-\3 ", text.strip())
        # Read twice, on opposite assumptions about what it leaves open.
        one, other = (
            parser.parse(text, default=default, dayfirst=is_day_first, tzinfos=lambda name, offset: offset or 0)
            for default, is_day_first in ((datetime(2000, 1, 1), False), (datetime(2004, 3, 3), not _YEAR.match(text)))
        )
        if one == other:
            return one
    raise ValueError(f"not a date: {text[:_LONGEST]}")
