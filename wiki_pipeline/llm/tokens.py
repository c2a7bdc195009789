"""Token counts without the server's tokenizer."""

import string

_WORD_CHARACTERS = f"{string.ascii_letters} ".encode()


def likely(text: str) -> int:
    """About what common tokenizers give: 3.5 bytes to a token, and so nearly one per Chinese character."""
    return len(text.encode(errors="replace")) * 2 // 7 + 1


def generous(text: str) -> int:
    """More than they give for any natural text: a token for three letters, and one for each other byte."""
    data = text.encode(errors="replace")
    others = len(data.translate(None, _WORD_CHARACTERS))
    return others + (len(data) - others) // 3 + 1


def most(text: str) -> int:
    """What no tokenizer exceeds, since a token is at least one byte."""
    return len(text.encode(errors="replace"))
