"""Property tests. They are seeded and short, unless FUZZ_CASES asks for that many new cases of each."""

import os

from hypothesis import HealthCheck, note, settings
from hypothesis import strategies as st

_FUZZ_CASES = int(os.environ.get("FUZZ_CASES", 0))
_LONG_INPUT = 20_000


def cases(count):
    """When fuzzing, a case that takes over five seconds fails too."""
    return settings(
        max_examples=_FUZZ_CASES or count,
        derandomize=not _FUZZ_CASES,
        deadline=5000 if _FUZZ_CASES else None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )


def joined(pieces, most=30):
    return st.lists(st.sampled_from(pieces), max_size=most).map("".join)


@st.composite
def texts(draw, pieces):
    """Pieces in any order. When fuzzing, a few are now and then repeated at length, to find what is not linear."""
    text = draw(joined(pieces, 15))
    if _FUZZ_CASES and draw(st.integers(0, 40)) == 23 and (repeated := draw(joined(pieces, 3))):
        text += repeated * (_LONG_INPUT // len(repeated))
    text += draw(joined(pieces, 15))
    note(repr(text))
    return text
