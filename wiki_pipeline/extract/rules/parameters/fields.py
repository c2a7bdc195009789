"""A parameter's type, default and the like, as descriptions word them."""

import re

from wiki_pipeline.extract.rules.lexicon import Lexicon
from wiki_pipeline.extract.rules.parameters import defaults
from wiki_pipeline.extract.rules.reading import bare

_TYPE = r"(?:\[\])?@{parameters.types}(?:\[\w*\]|<[\w, ]+>|\s+of\s+\w+)?"
_TYPES = rf"{_TYPE}(?:\s*(?:\\?\||/|\bor\b|或)\s*[\w.\[\]]+)*"
_NOTE = re.compile(
    r"[\s*_]*(?:\((?P<round>(?:`[^`]*`|[^()`]|\([^()]*\)){1,200})\)|（(?P<wide>[^（）]{1,200})）"
    r"|`\((?P<ticked>[^`]{1,200})\)`|<code>\((?P<tagged>[^\n]{1,200}?)\)</code>"
    r"|\{(?P<curly>[^{}]{1,120})\}|\[(?P<square>[^\[\]]{1,80})\](?![(\[]))[*_]*"
)
_TYPED = (
    rf"[`*_]*(?P<type>{_TYPES})[`*_]*(?:,\s*(?P<need>optional|required))?"
    r"(?=[ \t]*(?:\n|\Z|[,:，]|[–—-]\s|\.\s))[,.，]?"
)
# "(int: 3)" and "(string: <required>)". A type may be a link to its own description.
_TYPE_AND_VALUE = rf"(?P<type>{_TYPES}|\[\w+\]\S*):\s+(?:<(?P<need>\w+)>|(?P<default>.+))"
_SEPARATOR = re.compile(r"\s*(?:[:：,，]|[–—]+|--?(?=\s))?\s*")


def required_in(words: str, lexicon: Lexicon) -> str:
    return (
        "true" if lexicon.lists("parameters.yes", words) else "false" if lexicon.lists("parameters.no", words) else ""
    )


def described(text: str, lexicon: Lexicon) -> dict[str, str]:
    """The fields in what follows a name: "(integer, default: 5): how often to try"."""
    fields: dict[str, str] = {}
    start = _skip_separator(text, 0)
    while (note := _NOTE.match(text, start)) and (noted := _noted(note, lexicon)):
        fields |= noted
        start = _skip_separator(text, note.end())
    typed = lexicon.regex(_TYPED).match(text, start)
    if typed and "type" not in fields:
        fields |= {"type": typed["type"], "required": required_in(typed["need"] or "", lexicon)}
        start = _skip_separator(text, typed.end())
    fields["effect"] = text[start:].strip()
    if need := re.match(r"[*_(]*+([^\W_]++)[*_]*+[.,)。，]", fields["effect"]):
        fields.setdefault(
            "required", required_in(need[1], lexicon) if len(need[1]) > 5 or not need[1].isascii() else ""
        )
    if "default" not in fields:
        fields["default"] = defaults.of(fields["effect"], lexicon)
    return {field: words for field, words in fields.items() if words}


def _skip_separator(text: str, start: int) -> int:
    found = _SEPARATOR.match(text, start)
    return found.end() if found else start


def _noted(note: re.Match[str], lexicon: Lexicon) -> dict[str, str]:
    """The fields in brackets, or none if the brackets hold anything else, which would be lost."""
    inner = note[note.lastgroup or 0]
    if note["curly"]:
        return {"type": inner}
    if pair := lexicon.regex(_TYPE_AND_VALUE).fullmatch(inner):
        need = required_in(pair["need"] or "", lexicon)
        return {"type": pair["type"], "required": need, "default": bare(pair["default"] or "")}
    fields = {}
    if stated := lexicon.regex(
        r"@{parameters.defaults.labels}\s*(?:[:：=]|@{parameters.defaults.links})?\s*(?=\S)"
    ).search(inner):
        value = inner[stated.end() :]
        literal = lexicon.regex(rf"({defaults.LITERAL})[,;，；]").match(value)
        fields["default"] = bare(literal[1] if literal else value)
        inner = inner[: stated.start()] + (value[literal.end() :] if literal else "")
    for part in filter(None, (part.strip(" *_`\n") for part in re.split(r"[,;，；]", inner))):
        if required := required_in(part, lexicon):
            fields["required"] = required
        elif typed := lexicon.regex(rf"(?:@{{parameters.columns.type}}[:：]\s*)?`?({_TYPES})").fullmatch(part):
            fields["type"] = typed[1]
        else:
            return {}
    return fields
