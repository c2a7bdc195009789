"""The term that heads a parameter's entry: its names, in any markup, and the syntax after them."""

import re

from wiki_pipeline.extract.rules.lexicon import Lexicon
from wiki_pipeline.extract.rules.reading import bare
from wiki_pipeline.markup import Block
from wiki_pipeline.markup.grammar import FIELDS

_PLACEHOLDER = r"(?<=[./])(?:\*|\\?<[\w -]{1,30}>|\{\w{1,30}\})"
_INDEX = r"\[[\w*]{0,20}\]"
NAME = rf"(?a:(?:--?|\$)?[A-Za-z_](?:[\w-]|\\_|{_INDEX}|(?!:\*)[.:/](?=[\w<{{*\[\\])|{_PLACEHOLDER}){{0,120}}+)"
_NAME = re.compile(NAME)
_PLAINLY_A_NAME = re.compile(r"^--?\w|\w[_.]\w|[a-z][A-Z]|^[A-Z]{2,}[a-z]{3}|^[a-z0-9]+(?:-[a-z0-9]+)+$")
_FLAG = re.compile(r"(?<![\w-])--?[A-Za-z0-9?][\w.-]*")
_MARKED = r"(?P<mark>\*{1,3}|_{1,2}|``?)\S.{0,400}?(?P=mark)(?!(?a:\w))"
_MARKED += r"|\[(?:`[^`\n]{1,160}`\]\(|[^\[\]\n]{1,160}\]\(#)[^()]*\)|<(?P<tag>code|b|strong)>.{1,160}?</(?P=tag)>"
_JOINT = r"(?:,\s*|\s+(?:or|and|\|\|?)\s+|\s*/\s*|、)(?=[*_`\[])"
#: Marked names, bare ones before a separator, JSDoc's optional one, or else a first `word` that may be a name.
TERM = re.compile(
    rf"(?:<a [^<>]*>\s*</a>\s*)?(?:(?:(?:{_MARKED})(?:{_JOINT})?){{1,8}}(?:=\S+)?"
    rf"|(?:-\w,\s)?{NAME}(?:=\S+)?(?=\s*[:：(（]|\s+[–—{{-]|\s\s|\n|\Z)|\[{NAME}\](?=\s\{{)|(?P<word>{NAME})(?=\s))"
)
# The rest of a term's own line: "<seconds>", "on/off", "= 3".
_ARGUMENTS = re.compile(r" (?![A-Z][a-z]|[:–—-])(?:[^\s:,.;，。：]|[.:]\S| (?![–—-] )){1,60}+(?=\Z|\n[ \t:])")
_BETWEEN_NAMES = re.compile(r"(?:[,，、]|\s(?:/|or|and|\|\|?)\s|(?<=`)/(?=`)|<br\s*/?>)(?![^(<\[{]*[)>\]}])")
# After a name: a value, a type, a note or arguments. A word would make it a phrase, and "(" a function.
_SYNTAX = re.compile(r"[*?]*(?:\Z|\s*[=:（](?!:)|\s+[(<\[{\\])")


def is_name(text: str) -> bool:
    return bool(_NAME.fullmatch(text))


def is_plainly_a_name(text: str) -> bool:
    """Whether it could not be an ordinary word: `max_size`, `--force`, `maxAge`."""
    return is_name(text) and bool(_PLAINLY_A_NAME.search(text))


def is_file(name: str, lexicon: Lexicon) -> bool:
    return "." in name and lexicon.lists("parameters.file_suffixes", name.rpartition(".")[2])


def names_in(term: str) -> list[str]:
    """The parameters that a term names: one for "-e, --env TEXT", two for "`min`, `max`"."""
    term = _unmarked(re.sub(r"</?(?:a|p|h[1-6]|span|div|nobr)\b[^<>]*>", " ", term[:400]))
    if term.lstrip("`*").startswith("-") and (flags := _FLAG.findall(term)):
        return [next((flag for flag in flags if flag.startswith("--")), flags[0])]
    if whole := re.match(rf"\[({NAME})\]\Z|({NAME}) [=(]", term):
        return [whole[1] or whole[2]]
    found = [_name(part.strip()) for part in _BETWEEN_NAMES.split(term)]
    if "<br" in term:  # the line under a name may hold its type
        found = found[:1] + [name for name in found[1:] if is_plainly_a_name(name) or name.isupper()]
    return found if all(found) else []


def opening(text: str, block: Block) -> tuple[list[str], int, bool]:
    """The names that open a paragraph, where their term ends, and whether markup or a separator sets it apart."""
    if block.kind == "tab":  # a component for a parameter, or a box that folds away under a name
        is_term = block.target in FIELDS or (
            block.target == "details" and re.search("`|<code>", text[block.start : block.end])
        )
        found = names_in(block.label) if is_term else []
        return [name for name in found if block.target in FIELDS or is_plainly_a_name(name)], block.end, True
    if block.kind != "paragraph" or not (term := TERM.match(text, block.start, block.end)):
        return [], 0, False
    found, more = names_in(term[0]), _ARGUMENTS.match(text, term.end(), block.end)
    is_short = more and (re.match(r" \\?(?:[=<\[{]|\(=)", more[0]) or (term["word"] and more[0].count(" ") < 3))
    end = more.end() if more and (is_short or more.end() < block.end) else term.end()
    return found or names_in(bare(term[0]).partition(" ")[0]), end, bool(found and not term["word"])


def _name(part: str) -> str:
    text = _unmarked(_unmarked(part).rstrip("*?:"))
    if name := _NAME.match(text):
        has_arguments = re.fullmatch(r" [A-Z_.]{3,}" if text == part else " .+", text[name.end() :])
        return name[0] if _SYNTAX.match(text, name.end()) or (has_arguments and is_plainly_a_name(name[0])) else ""
    marked = re.match(_MARKED, text)  # the name alone is marked, and its syntax follows
    return _name(marked[0]) if marked and marked[0] != text and _SYNTAX.match(text, marked.end()) else ""


def _unmarked(term: str) -> str:
    return bare(re.sub(r"\A(?:_|\*(?=\*\*))([^_].*)(?:_|(?<=\*\*)\*)\Z", r"\1", term.strip()))
