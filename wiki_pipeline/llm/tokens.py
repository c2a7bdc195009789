"""Token counts without the server's tokenizer."""

import re

_WORD_CHARACTERS = re.compile(rb"[A-Za-z ]")


def likely(text: str) -> int:
    """About what common tokenizers give: 3.5 bytes to a token, and so nearly one per Chinese character."""
    return len(text.encode(errors="replace")) * 2 // 7 + 1


def generous(text: str) -> int:
    """More than they give for any natural text: a token for three letters, and one for each other byte."""
    others, letters = _WORD_CHARACTERS.subn(b"", text.encode(errors="replace"))
    return len(others) + letters // 3 + 1


def most(text: str) -> int:
    """What no tokenizer exceeds, since a token is at least one byte."""
    return len(text.encode(errors="replace"))
