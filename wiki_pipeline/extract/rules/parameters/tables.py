"""Parameters in tables. A table about anything else yields none."""

import re
from collections.abc import Iterator

from wiki_pipeline import markup
from wiki_pipeline.extract.check import COLUMN
from wiki_pipeline.extract.rules.lexicon import Lexicon
from wiki_pipeline.extract.rules.parameters import defaults, fields, scopes, terms
from wiki_pipeline.extract.rules.reading import WORDED, Reading, bare
from wiki_pipeline.markup import Block, Cell
from wiki_pipeline.records import Kind, Statement

_ROLES = ("parameter", "name", "type", "default", "required", "optional", "range", "effect", "value")
_BRACKETS = re.compile(r"\s*[(（][^()（）]*[)）]")
# Tables draw a nested parameter with a mark before its name.
_NESTING = re.compile(r"(?:&nbsp;|&emsp;|[│├└─↳»›>+]|-(?=\s)|\s)+")
# A marked name with its type after it: "**retries** integer".
_MARKED = re.compile(r"\A(`[^`]+`|\*\*[^*]+\*\*) [\w/=]+\Z")
_REMARK = re.compile(r"(?:\s|<br\s*/?>)*(?:[(（]|<sup>|<br|\\?\*$|\s[*_`\[]).*", re.S)


def find(reading: Reading) -> Iterator[Statement]:
    seen: set[str] = set()
    for number, (table, lead_in) in enumerate(reading.introduced("table"), 1):
        columns = _columns(table, reading.lexicon)
        if not _lists_parameters(reading, table, columns, lead_in):
            continue
        cells = [row[columns["name"]] for row in table.rows]
        listed = {name for cell in cells for name in _names(reading.source(cell))}
        # A second table that repeats a name is another scope. Its position is the same in a translation.
        scope = scopes.scope(reading, reading.aspects, f"#{number}" if listed & seen else "")
        seen |= listed
        yield from _rows(reading, table, columns, scope)


def _columns(table: Block, lexicon: Lexicon) -> dict[str, int]:
    """The position of each column whose header is known. "name" is set whenever there is such a column."""
    columns: dict[str, int] = {}
    for at, cell in enumerate(table.header):
        header = _BRACKETS.sub("", markup.inline(cell.text))
        roles = _roles(header, lexicon)
        if "name" in columns or "parameter" in columns:
            roles = [role for role in roles if role != "parameter" or "range" not in roles]
        if role := next((role for role in roles if role not in columns), None):
            columns[role] = at
    if "default" not in columns and columns.get("value", -1) > columns.get("effect", len(table.header)):
        columns["default"] = columns.pop("value")
    named = [columns[role] for role in ("parameter", "name") if role in columns]
    if named:
        columns["name"] = min(named, key=lambda at: (not _has_identifiers(table, at), at))
    elif columns and 0 not in columns.values() and _has_identifiers(table, 0):
        columns["name"] = 0
    return columns


def _roles(header: str, lexicon: Lexicon) -> list[str]:
    """What a column may hold, going by its header or else by a part of it: "Setting key", "Built-in default"."""
    if roles := [role for role in _ROLES if lexicon.lists(f"parameters.columns.{role}", header)]:
        return roles
    if lexicon.regex(r"@{parameters.contexts}\s*@{parameters.columns.name}").fullmatch(header):
        return ["parameter"]
    if lexicon.closes("parameters.defaults.labels", header) and not lexicon.occurs("subjects.function_words", header):
        return ["default"]
    return []


def _has_identifiers(table: Block, column: int) -> bool:
    """Whether most of a column is written as code is, and not as words are."""
    cells = [row[column].text for row in table.rows[:50] if row[column].text]
    found = [(cell, name) for cell in cells for name in _names(cell)[:1] if terms.is_name(name)]
    return 2 * sum("`" in cell or not name.istitle() or terms.is_plainly_a_name(name) for cell, name in found) > len(
        cells
    )


def _lists_parameters(reading: Reading, table: Block, columns: dict[str, int], lead_in: str) -> bool:
    if "name" not in columns or len(table.header) < 2:
        return False
    lexicon = reading.lexicon
    is_announced = scopes.announces_parameters(reading, lead_in, reading.aspects)
    has_identifiers = _has_identifiers(table, columns["name"])
    named = [bare(row[columns["name"]].text) for row in table.rows]
    if 2 * sum(name.isupper() and lexicon.lists("statements.endpoints.methods", name) for name in named) > len(named):
        return False
    if "default" in columns:
        return has_identifiers or is_announced or "parameter" in columns or "type" in columns or "effect" in columns
    if 3 * sum(terms.is_file(name, lexicon) for name in named) > len(named):
        return False
    if "parameter" in columns:  # but "Option | Pros | Cons" compares choices
        is_described = bool(columns.keys() - {"name", "parameter"})
        return (has_identifiers and is_described) or (is_announced and ("type" in columns or "required" in columns))
    if not has_identifiers:
        return is_announced and "type" in columns and "required" in columns
    if "required" in columns or "optional" in columns:
        return is_announced or "type" in columns or "effect" in columns
    if lexicon.occurs("parameters.other_contexts", f"{reading.title} {lead_in}") and not lexicon.occurs(
        "parameters.contexts", reading.title
    ):
        return False
    effects = [row[columns["effect"]].text for row in table.rows[:50]] if "effect" in columns else []
    has_defaults = 3 * sum(bool(defaults.of(effect, lexicon)) for effect in effects) > len(effects)
    return has_defaults or (is_announced and bool(columns.keys() & {"type", "effect", "range"}))


def _names(cell: str) -> list[str]:
    nesting = _NESTING.match(cell)
    cell = cell[nesting.end() :] if nesting else cell
    if found := (
        terms.names_in(cell) or terms.names_in(_REMARK.sub("", cell[:400])) or terms.names_in(_MARKED.sub(r"\1", cell))
    ):
        # An anchor beside an escaped name often spells it as programs do.
        return [name.replace("\\_", "_") if name.replace("\\_", "_") in cell else name for name in found]
    # A label in a settings dialog, or a name with odd characters.
    return [bare(cell)] if 0 < len(bare(cell)) <= 80 and re.search(r"\w", cell) else []


def _rows(reading: Reading, table: Block, columns: dict[str, int], scope: str) -> Iterator[Statement]:
    headers = [markup.inline(cell.text) or str(at + 1) for at, cell in enumerate(table.header)]
    roles = {at: role for role, at in columns.items() if role not in ("parameter", "name", "value")}
    parents: list[tuple[int, str]] = []
    for row in table.rows:
        cell = reading.source(row[columns["name"]])
        if sum(bool(other.text) for other in row) == 1 and (cell.startswith("**") or " " in cell):
            continue  # a row that only heads a group
        qualifiers: dict[str, str] = {}
        for at, other in enumerate(row):
            if at != columns["name"]:
                qualifiers |= _field(reading, roles.get(at), headers[at], other)
        if qualifiers.get("default") == "/" and not re.search(r"(?i)path|ur[il]|prefix|dir|root|sep", cell):
            del qualifiers["default"]  # a stroke through an empty cell
        if not qualifiers.get("default"):
            qualifiers["default"] = defaults.of(qualifiers.get("effect", ""), reading.lexicon)
        nesting = _NESTING.match(cell)
        depth = nesting.end() if nesting else 0
        parents = [parent for parent in parents if parent[0] < depth]
        qualifiers["scope"] = " / ".join(filter(None, [scope, *(name for _, name in parents)]))
        found = _names(cell)
        if len(found) == 1 and markup.inline(cell[depth:]) != markup.inline(found[0]) and bare(cell) != found[0]:
            qualifiers[COLUMN + headers[columns["name"]]] = cell
        for name in found:
            yield reading.claim(Kind.PARAMETER, name, reading.row_span(row), qualifiers, covers=True)
        parents += [(depth, name) for name in found[:1]]
        for member in _members(reading, qualifiers.get("effect", "")) if found else ():
            within = {"required": "true", "scope": " / ".join(filter(None, [qualifiers["scope"], found[0]]))}
            yield reading.claim(Kind.PARAMETER, member, reading.row_span(row), within, confidence=WORDED)


def _members(reading: Reading, effect: str) -> list[str]:
    """The keys in "Each item must contain `host` and `port`"."""
    listed = reading.lexicon.regex(r"@{parameters.members}((?:\s*(?:[,、和]|and\b)*\s*`\w+`){2,})").search(effect)
    return re.findall(r"`(\w+)`", listed[1]) if listed else []


def _field(reading: Reading, role: str | None, header: str, cell: Cell) -> dict[str, str]:
    words = reading.source(cell)
    if not words or (reading.lexicon.lists("parameters.blanks", words) and bare(words) == words):
        return {}
    if role in ("required", "optional"):
        if required := fields.required_in(words, reading.lexicon):
            is_inverted = role == "optional" and not reading.lexicon.lists("parameters.needs", words)
            return {"required": str((required == "true") != is_inverted).lower()}
        return {COLUMN + header: words}
    remarked = role == "default" and reading.lexicon.regex(rf"({defaults.LITERAL})\s*[(（].+[)）]").fullmatch(words)
    if remarked:  # "86400 (one day)"
        return {"default": bare(remarked[1]), COLUMN + header: words}
    if role == "default" and reading.lexicon.regex(r"@{parameters.defaults.labels}[*_]*[:：]").search(words):
        return {"default": defaults.of(words, reading.lexicon), COLUMN + header: words}
    typed = role == "default" and reading.lexicon.regex(r"@{parameters.types}\s+/\s+(.+)").fullmatch(words)
    if typed:  # under "Type / Default"
        return {"default": bare(typed[1]), COLUMN + header: words}
    if role in ("type", "default"):
        return {role: bare(words)}
    return {role or COLUMN + header: words}
