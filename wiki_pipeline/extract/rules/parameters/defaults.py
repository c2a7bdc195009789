"""The default that words state: the value next to a cue such as "default" or "if not set"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from wiki_pipeline.extract.rules.lexicon import Lexicon
from wiki_pipeline.extract.rules.reading import bare

_MARKED = (
    r"``[^`]{1,200}``|`[^`]{1,200}`|\"[^\"\n]{0,200}\"|'[^'\n]{0,200}'|“[^”\n]{1,200}”|‘[^’\n]{1,200}’"
    r"|\[`[^`]{1,80}`\](?:\([^()]*\)|\[\])|\*\*[^*\n]{1,60}\*\*|\*[^*\s]{1,60}\*|<code>[^<>]{1,200}</code>"
)
_NUMBER = r"(?a:-?\d[\w.:/%+-]{0,40}(?<![.:-])(?:,\d{3})*)(?:\s?@{parameters.defaults.units})?"
_END = r"(?=[*_]*\s*(?:[,;)\]，。；）(（]|\.(?!\w)|\Z|[–—-]\s|<br)|[ \t]*\n|\s+@{parameters.defaults.breaks})"
_UNMISTAKABLE = rf"{_MARKED}|{_NUMBER}|\[\]|\{{\}}|(?i:true|false)\b(?!\s+or\b)"
#: A value that its form shows to be one.
LITERAL = rf"(?>{_UNMISTAKABLE}|@{{parameters.defaults.literals}}{_END})"
# A literal, or any one word that ends its clause and is no participle ("the default is used").
_VALUE = rf"(?>{LITERAL}|(?a:[\w/.~$*][\w/.:@*+=-]{{0,120}}?)(?<![a-z]{{2}}ed){_END})"
_WORDS = rf"(?:[^\s,;()\[\]，。；（）]|\[[^\[\]]{{1,80}}\](?:\([^()]*\))?|[ \t](?![(\[])){{1,80}}?{_END}"
#: Words without which a text states no default.
CUE = r"@{parameters.defaults.before}|@{parameters.defaults.labels}|@{parameters.defaults.unset}"
_FILLERS = r"(?:[\s,，]*+@{parameters.defaults.fillers}){0,6}?[\s,，]*+"
_ANY_WORDS = (
    r"(?!\s+(?:to|is)\b)(?:\sand)?(?:[\s,，]*+(?!@{parameters.defaults.breaks})"
    r"(?>@{parameters.defaults.fillers}|(?a:[\w'-]+(?:\.\w+)*)|`[^`]{1,80}`|\*\*[\w.-]+\*\*)){1,7}?\s*"
)
# Of "one minute (`60s`)", the brackets hold the value as it is written.
_HEDGE = r"[\s:：]*+(?:@{parameters.defaults.hedges}\s*+)?(?:\w[\w ]{0,30}\((?=`[^`]+`\)))?"
_USED = r"\s+(?:is|will\s+be)\s+(?:used|assumed)"
# In "by default `size` is 3" the first literal is the subject.
_NO_SUBJECT = rf"(?:(?={_USED})|(?!\s*(?:(?:is|are|will|has|does)\b|and\s`|的?值?[为是])))"
_CLAUSE_START = r"(?:(?<![^(\[（,，;；。*_\n])|(?<=[.,;`*_-]\s))"
_LABEL = "@{parameters.defaults.labels}[*_]{0,2}"
#: The ways to state a default, the surest first.
_WORDINGS = (
    (rf"{_LABEL}\s*(?:[:：=]|[–—-](?=\s{LITERAL}))[*_]{{0,2}} *\n? *({LITERAL}{_END}|{_MARKED}|{_WORDS})",),
    (
        rf"@{{parameters.defaults.before}}{_HEDGE}({_VALUE})",
        rf"(?:{CUE}){_FILLERS}@{{parameters.defaults.links}}{_HEDGE}({_VALUE}){_NO_SUBJECT}",  # "defaults to 3"
        rf"(?:{CUE}){_FILLERS}({LITERAL})(?={_USED})",  # "if not set, 3 is used"
        rf"{_CLAUSE_START}{_LABEL}\s*({LITERAL}|(?:\[[^\[\]]{{1,200}}\]|(?a:[\w/.:-]{{1,80}}))(?=[)\]])){_NO_SUBJECT}",
        rf"(?:(?<=he ){_LABEL},|{_LABEL})\s*\(?({LITERAL}){_END}",
    ),
    (
        rf"(?:{CUE}){_ANY_WORDS}@{{parameters.defaults.copulas}}{_HEDGE}((?>{_UNMISTAKABLE}|(?:on|off|yes|no){_END}))",
        rf"(?:{CUE}){_ANY_WORDS}({LITERAL})(?={_USED})",
    ),
)
_VALUE_FIRST = (
    rf"(?<![\w`\"'*])({_MARKED}|{_NUMBER}|@{{parameters.defaults.literals}})[\s*_]*"
    r"(?:@{parameters.defaults.after}|@{parameters.defaults.unset})"
    r"(?:(?<=[)）\]])|(?=\s*(?:[.,;:)，。；：–—-]|(?:or|and|but|as|so|because|value)\b|$)))"
)
# "When `other` is `false` (default)" states the default of another parameter.
_OTHER_SETTING = re.compile(r"(?:(?i:when|if)|当|如果)\s*`[\w.-]+`\s*(?:is(?: set to)?|为)\s*\Z")
_REACH = 240


class Default(NamedTuple):
    #: The lower, the more surely the words state it.
    doubt: float
    value: str
    #: Where the words that state it start, and where the value does.
    start: int
    at: int


def stated(text: str, lexicon: Lexicon) -> Iterator[Default]:
    """Each default that the text states."""
    for cue in lexicon.regex(CUE).finditer(text):
        near = max(0, cue.start() - _REACH)
        is_name = re.match(r"[a-z](?:[`\"']|\.\w)", text[cue.end() - 1 : cue.end() + 2])  # "`default`"
        if is_name or lexicon.closes("parameters.defaults.denials", text[near : cue.start()].rstrip()):
            continue
        found = [
            (1.5, before)
            for before in lexicon.regex(_VALUE_FIRST).finditer(text, near, cue.end() + 20)
            if before.start() < cue.start() < before.end() and not _OTHER_SETTING.search(text, near, before.start())
        ]
        for doubt, wordings in enumerate(_WORDINGS):
            found += [(doubt, words) for one in wordings if (words := lexicon.regex(one).match(text, cue.start()))]
        for rank, words in found:
            value = words[1]
            if text[0] in "_*" and text[0] != value[0]:  # "_Optional, Default=3_"
                value = value.rstrip(text[0]) or value
            is_word = value.isalpha() and lexicon.lists("subjects.function_words", value)
            if not is_word or value.lower() in ("on", "no"):
                yield Default(rank, bare(value), words.start(), words.start(1))
                break


def of(description: str, lexicon: Lexicon) -> str:
    """The default that a parameter's description states, unless it states several as surely."""
    found = sorted(stated(description, lexicon))
    values = {default.value.casefold() for default in found if default.doubt == found[0].doubt}
    return found[0].value if len(values) == 1 else ""


def in_syntax(syntax: str) -> str:
    """The default in "size = 3". Go programs print `--port=9090` for one, and `--port=PORT` for none."""
    flag = r"""-\w[^=']*(?:=("[^"]+"|\d[\w.]*|true|false)|[= ]('[^']+'))[*`:]*$"""
    found = re.search(rf"(?<!`)\s=\s(`[^`]+`|[^<`][^`]*)|\(=\s*(.+)\)|^[*`]*-?{flag}", bare(syntax), re.S)
    return bare(found[found.lastindex or 0]) if found else ""
