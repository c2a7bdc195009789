"""Markdown that a site generator runs through ERB, Liquid or Jinja first. Nothing in it is run here."""

import re

from wiki_pipeline import markup
from wiki_pipeline.parse import front_matter
from wiki_pipeline.parse.structure import from_markdown
from wiki_pipeline.records import ParsedDocument
from wiki_pipeline.settings.limits import Limits
from wiki_pipeline.text.decoding import decode


def _between(opening: str, closing: str) -> str:
    return rf"{opening}(?:(?!{closing}|{opening})[\s\S])*+{closing}"


_RAW = r"\{%-?\s*(?:end)?raw\s*-?%\}"
# `{#name}` gives a heading its anchor. Liquid's own tags, such as `{% warning %}`, are read as in any Markdown.
_SILENT = "|".join(
    [
        _between("<%(?![=%])", "%>"),
        _between(r"\{#(?![\w-]+\})", r"#\}"),
        _between(r"\{%(?=[-+]?\s*(?:end)?(?:if|unless|for|els?if|else|set|assign|block|extends|import)\b)", r"%\}"),
    ]
)
_UNSEEN = re.compile(rf"^[ \t]*+(?:{_SILENT})[ \t]*+\n|{_SILENT}", re.M)
#: Within a line, two branches would run together: "30" and "60" as "3060".
_OTHERWISE = re.compile(r"(?<=\S) ?(?:\{%[-+]?|<%-?) *+el(?:se|s?if)\b[^%\n]{0,200}+%[}>] ?(?=\S)")
_OUTPUT = re.compile(_between("<%=", "%>") + "|" + _between(r"\{\{(?![<%])", r"\}\}"))
_FIELD = re.compile(r"(?:current_page\.data\.|page\.)?(\w+)")
_STRING = r"""(?:"([^"]*)"|'([^']*)')"""
_LINK = re.compile(rf"link_to[ (]\s*{_STRING},\s*{_STRING}")
_WORDS = re.compile(rf"(\w*)[ (]?\s*{_STRING}\)?")


def read(data: bytes, limits: Limits) -> ParsedDocument:
    parts = re.split(_RAW, decode(data))
    parts[::2] = [_UNSEEN.sub("", _OTHERWISE.sub(" / ", part)) for part in parts[::2]]
    fields, _ = front_matter.read(parts[0], markup.blocks(parts[0]))

    def shown(output: re.Match[str]) -> str:
        """A field of the front matter or a helper's own words. What cannot be known stays, as a placeholder."""
        code = " ".join(output[0][2:-2].strip("=-").split())
        if (field := _FIELD.fullmatch(code)) and isinstance(value := fields.get(field[1]), str | int | float):
            return str(value)
        if link := _LINK.match(code):
            return f"[{link[1] or link[2]}]({link[3] or link[4]})"
        if (words := _WORDS.fullmatch(code)) and (not words[1] or words[1].endswith("text")):
            return ("**Warning:** " if "warning" in words[1] else "") + (words[2] or words[3] or "")
        return "" if re.match(r"(?:partial|render|yield)\b", code) else f"{{{{ {code} }}}}"

    parts[::2] = [_OUTPUT.sub(shown, part) for part in parts[::2]]
    return from_markdown("".join(parts))
