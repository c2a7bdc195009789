"""Plain text written into Markdown so that it stays text."""

import re

from wiki_pipeline.markup import code_span

# An underscore inside a word is no emphasis. `%%`, `==` and `$` mean something to Obsidian or GitHub.
_SPECIAL = re.compile(
    r"(?=[\\`*\[\]~$_&%=#+>-])"  # only makes it quick
    r"(?:[\\`*\[\]~$]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|%(?=%)|=(?==)|(?<!\S)#|^[-+>])"
)
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")


def literal(text: str) -> str:
    """On one line. In a table, `markup.table` escapes the pipes.

    It escapes more than `markup.escape`, since pages set it beside other markup and any viewer may show them.
    """
    text = _SPECIAL.sub(r"\\\g<0>", " ".join(text.split())).replace("<", "&lt;")
    return _LIST_NUMBER.sub(r"\1\\\2", text)


def code(text: str) -> str:
    text = " ".join(text.split())
    return code_span(text) if text else ""


def mermaid_label(text: str) -> str:
    safe = re.sub(r"[^\w \-./,:+@'，（）]", lambda found: f"#{ord(found[0])};", " ".join(text.split()))
    return f'"{safe}"'
