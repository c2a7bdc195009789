"""Parameters in a command's `--help` output."""

import re
from collections.abc import Iterator

from wiki_pipeline.extract.check import COLUMN
from wiki_pipeline.extract.rules.parameters import defaults, scopes, terms
from wiki_pipeline.extract.rules.reading import Reading
from wiki_pipeline.markup import Block
from wiki_pipeline.records import Kind, Statement

_FLAG = r"--?(?:\[no-\])?[A-Za-z0-9?][\w.-]*+"
_ARGUMENT = (
    r"(?:[ =]|(?=\[))(?:<[^<>\n]*>|\[[^\[\]\n]*\]|\{[^{}\n]*\}|\"[^\"\n]*\"|[^\s,-][^\s,]*+)"
    r"(?:\.\.\.| \[[A-Z_ .]+\]| \.\.\.| [A-Z][A-Z_]+\b)?"
)
_FLAG_LINE = re.compile(rf"^[ \t│*]*+{_FLAG}.*(?<!\\)$", re.M)
_OPTION = re.compile(
    rf"(?P<indent>[ \t│*]*+)(?P<syntax>{_FLAG}(?:{_ARGUMENT})?"
    rf"(?:(?:,\s?|\s[/|]\s|\s{{1,12}}){_FLAG}(?:{_ARGUMENT})?){{0,4}})"
    r"(?:(?:\s{2,}|\t|:\s|(?<=:)\s)\s*(?P<effect>\S.*)|:)?"
)


def find(reading: Reading) -> Iterator[Statement]:
    for block, _ in reading.introduced("code"):
        if _FLAG_LINE.search(block.text):
            options = list(_options(reading, block))
            if len(options) > 1 or "usage:" in block.text.lower():
                yield from options


def _options(reading: Reading, block: Block) -> Iterator[Statement]:
    lines = list(re.compile(r"[^\n]*\n?").finditer(reading.text, block.start, block.end))
    scope = scopes.scope(reading, reading.aspects)
    for position, line in enumerate(lines):
        option = _OPTION.fullmatch(line[0].rstrip(" \t\n│")) if len(line[0]) < 2000 else None
        # The lines of a long command start with flags too.
        if (
            not option
            or line[0].rstrip().endswith("\\")
            or (position and lines[position - 1][0].rstrip().endswith("\\"))
        ):
            continue
        start = line.start() + option.start("effect") if option["effect"] else None
        end = line.start() + option.end()
        for at in range(position + 1, len(lines)):
            more = lines[at][0].rstrip().expandtabs()
            indent = len(more) - len(more.lstrip())
            if not more and start is not None:
                continue  # a long description has paragraphs
            if indent <= len(option["indent"].expandtabs()) or (
                _OPTION.fullmatch(more) and indent <= len(option["indent"]) + 4
            ):
                break
            start = lines[at].start() + len(lines[at][0]) - len(lines[at][0].lstrip()) if start is None else start
            end = lines[at].start() + len(lines[at][0].rstrip())
        if start is not None:
            span = line.start() + option.start("syntax"), end
            yield from _claim(reading, option["syntax"], reading.text[start:end], span, scope)


def _claim(reading: Reading, syntax: str, effect: str, span: tuple[int, int], scope: str) -> Iterator[Statement]:
    lexicon = reading.lexicon
    negatable = re.search(r"(?<=\[no-\])[\w.-]+", syntax)
    for name in [negatable[0]] if negatable else terms.names_in(syntax):
        argument = syntax.rpartition(name)[2].strip(" =")
        qualifiers = {"effect": effect, "default": defaults.of(effect, lexicon), "scope": scope}
        if lexicon.lists("parameters.types", argument.strip("<>")):
            qualifiers["type"] = argument.strip("<>")
        elif re.fullmatch(r"\{.*,.*\}|\[.*\|.*\]", argument):
            qualifiers["range"] = argument
        qualifiers["default"] = qualifiers["default"] or defaults.in_syntax(syntax)
        if re.search(r"[\[(]required[\])]", effect, re.I):
            qualifiers["required"] = "true"
        if syntax != name:
            qualifiers[f"{COLUMN}Syntax"] = syntax
        yield reading.claim(Kind.PARAMETER, name, span, qualifiers)
