"""A parameter's name, and its type, default and the like, as descriptions word them."""

import re
from collections.abc import Iterator

from wiki_pipeline.extract.rules.lexicon import Lexicon
from wiki_pipeline.extract.rules.reading import bare

_PLACEHOLDER = r"(?<=\.)(?:\*|<[\w -]{1,30}>|\{\w{1,30}\})"
NAME = rf"(?:--?|\$)?[A-Za-z_](?:[\w-]|\[[\w*]{{0,20}}\]|[.:/](?=[\w<{{*\[])|{_PLACEHOLDER}){{0,120}}+"
_FLAG = re.compile(r"(?<![\w-])--?[A-Za-z0-9?][\w.-]*")
#: A signature such as `RETRIES = 3`.
ASSIGNMENT = re.compile(rf"(?P<name>(?a:{NAME})) = (?P<value>.+)", re.S)
_LONGEST_TERM = 400
_NAME = re.compile(NAME, re.A)
_PLAINLY_A_NAME = re.compile(r"^--?\w|\w[_.]\w|[a-z][A-Z]|^[a-z0-9]+(?:-[a-z0-9]+)+$")

_MARKED = (
    r"``[^`]{1,200}``|`[^`]{1,200}`|\"[^\"\n]{0,200}\"|'[^'\n]{0,200}'|“[^”\n]{1,200}”"
    r"|\[`[^`]{1,80}`\](?:\([^()]*\)|\[\])|\*\*[^*\n]{1,60}\*\*"
)
_NUMBER = r"(?a:-?\d[\w.:/%+-]{0,40}(?<![.:-])(?:,\d{3})*)(?:\s?@{parameters.defaults.units})?"
_END = r"(?=\s*(?:[,;)\]，。；）(（]|\.(?!\w)|\Z|[–—-]\s)|[ \t]*\n|\s+(?:if|when|unless|and|which|but|meaning)\b)"
#: A value that its form shows to be one.
LITERAL = rf"(?:{_MARKED}|{_NUMBER}|\[\]|\{{\}}|@{{parameters.defaults.literals}}{_END}|(?i:true|false)\b(?!\s+or\b))"
#: A literal, or any one word that ends its clause and is no participle ("the default is used").
VALUE = rf"(?:{LITERAL}|(?a:[\w/.~$*][\w/.:@*+=-]{{0,120}}?)(?<!used)(?<!plied){_END})"
_ANY_WORDS = rf"(?:[^\s,;()\[\]，。；（）]|[ \t](?![(\[])){{1,80}}?{_END}"
_STATED = (
    rf"@{{parameters.defaults.before}}[\s:：]*(?P<worded>{VALUE})"
    r"|@{parameters.defaults.labels}[*_]{0,2}\s*[:：=][*_]{0,2}\s*"
    rf"(?P<labelled>{LITERAL}{_END}|{_MARKED}|\[[^\[\]]{{0,200}}\]|{_ANY_WORDS})"
    r"|(?:^|(?<=[(\[（,，;；。])|(?<=[.,;`]\s))@{parameters.defaults.labels}\s*"
    rf"(?P<adjacent>{LITERAL}|(?:\[[^\[\]]{{1,200}}\]|(?a:[\w/.:-]{{1,80}}))(?=[)\]]))"
    rf"|(?i:\bthe\s+default(?:\s+[a-z]+){{1,2}}\s+is)\s+(?P<qualified>{LITERAL})"
    rf"|@{{parameters.defaults.unset}},?\s+(?P<fallback>{LITERAL})\s+(?:is|will\s+be)\s+(?:used|assumed)"
    rf"|(?<![\w`\"'])(?P<first>{_MARKED}|{_NUMBER}|@{{parameters.defaults.literals}})\s*"
    r"@{parameters.defaults.after}(?:(?<=[)）\]])|(?=\s*(?:[.,;:)，。；：–—-]|or\b|and\b|$)))"
    r"|(?i:by\s+default),?\s+(?:it|this|the\s+value|this\s+\w+)\s+is\s+(?:set\s+to\s+)?"
    rf"(?P<turned>{LITERAL})"
)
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
#: Words without which a text states no default.
CLUE = r"@{parameters.defaults.labels}|@{parameters.defaults.before}|@{parameters.defaults.unset}"
# "When `other` is `false` (default)" states the default of another parameter.
_OTHER_SETTING = re.compile(r"(?:(?i:when|if)|当|如果)\s*`[\w.-]+`\s*(?:is(?: set to)?|为)\s*\Z")
_SEPARATOR = re.compile(r"\s*(?:[:：,，]|[–—]+|--?(?=\s))?\s*")


def is_parameter_name(text: str) -> bool:
    return bool(_NAME.fullmatch(text))


def is_plainly_a_name(text: str) -> bool:
    """Whether it could not be an ordinary word: `max_size`, `--force`, `maxAge`."""
    return is_parameter_name(text) and bool(_PLAINLY_A_NAME.search(text))


def is_file(name: str, lexicon: Lexicon) -> bool:
    return "." in name and lexicon.lists("parameters.file_suffixes", name.rpartition(".")[2])


def names_in(term: str) -> list[str]:
    """The parameters that a term names: one for "-e, --env TEXT", two for "`min`, `max`"."""
    if len(term) > _LONGEST_TERM:
        return []
    term = re.sub(r"</?(?:a|p|h[1-6]|span|div|nobr)\b[^<>]*>", " ", term).strip()
    if bare(term).lstrip("`*").startswith("-") and (flags := _FLAG.findall(term)):
        return [next((flag for flag in flags if flag.startswith("--")), flags[0])]
    if term.startswith("[") and is_parameter_name(term[1:-1]) and term.endswith("]"):
        return [term[1:-1]]
    if assigned := ASSIGNMENT.fullmatch(bare(term)):
        return [assigned["name"]]
    parts = [bare(bare(part).rstrip("*?:")) for part in re.split(r"[,，、]|\s/\s|\s(?:or|and)\s|<br\s*/?>", bare(term))]
    parts = [re.sub(r"(?<=\w)(?:=\S*|\s<[^<>]+>)$|(?<=[a-z])\s[A-Z_]{3,}\.*$", "", part) for part in parts]
    if "<br" in term:  # the line under a name may hold its type
        parts = parts[:1] + [part for part in parts[1:] if is_plainly_a_name(part) or part.isupper()]
    return parts if all(is_parameter_name(part.replace("\\_", "_")) for part in parts) else []


def defaults_in(text: str, lexicon: Lexicon) -> Iterator[tuple[str, re.Match[str]]]:
    """Each default that the text states, with the words that state it."""
    if lexicon.regex(CLUE).search(text):
        for found in lexicon.regex(_STATED).finditer(text):
            value = found[found.lastgroup or 0]
            if found["first"] and _OTHER_SETTING.search(text, max(0, found.start() - 120), found.start()):
                continue
            if text[0] in "_*" and text[0] != value[0]:  # "_Optional, Default=3_"
                value = value.rstrip(text[0]) or value
            if not lexicon.lists("subjects.function_words", value) or value.lower() == "on" or value[0] in "`\"'":
                yield bare(value), found


def default_in(description: str, lexicon: Lexicon) -> str:
    """The default that a parameter's description states, unless it states several."""
    found = list(defaults_in(description, lexicon))
    labelled = [value for value, words in found if words["labelled"]]
    values = set(labelled or [value for value, _ in found])
    return values.pop() if len(values) == 1 else ""


def assigned_in(syntax: str) -> str:
    """The default in a flag's syntax. Go programs print `--port=9090` for one, and `--port=PORT` for none."""
    found = re.search(r"""\w[*`]*(?:=("[^"]+"|\d[\w.]*|true|false)|[= ]('[^']+'))[*`:]*$""", syntax)
    return bare(found[1] or found[2]) if found else ""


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
        fields["default"] = default_in(fields["effect"], lexicon)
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
        r"(?:@{parameters.defaults.before}|@{parameters.defaults.labels})[\s:：=]*(?=\S)"
    ).search(inner):
        value = inner[stated.end() :]
        literal = lexicon.regex(rf"({LITERAL})[,;，；]").match(value)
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
