"""SQL scripts: the tables that they define, and the queries that they hold."""

import re
from collections.abc import Iterator

from sqlglot import exp

from wiki_pipeline.parse.warehouse import families, history, layout, sql
from wiki_pipeline.parse.warehouse.layout import Column, PastQuery, Table, fact
from wiki_pipeline.records import ParsedDocument

# Statements are split before any dialect is known, so that a strange one costs only itself.
_PIECE = re.compile(
    r"""--[^\n]*|/\*.*?\*/|'(?:\\'(?![\s,;)])|[^'])*'|"[^"]*"|`[^`]*`|(\$\w*\$).*?\1|(?P<end>;|^GO$|\Z)""",
    re.DOTALL | re.MULTILINE,
)
# Comments, and commands to the client such as psql's `\connect`.
_PREAMBLE = re.compile(r"(?:\s+|--[^\n]*|/\*.*?\*/|\\[^\n]*)*", re.DOTALL)
_LINE_COMMENT = re.compile(r"^\s*--+ *(.*\w.*)$", re.MULTILINE)
_WANTED = re.compile(
    r"create\s+(?:\S+\s+){0,5}?(?:table|view)\b|(?:alter|drop)\s+(?:table|view)\b"
    r"|comment\s+on\s+(?:table|view|column)\b|use\b|select\b|with\b",
    re.IGNORECASE,
)


def read(text: str) -> ParsedDocument | None:
    script = _Script()
    skipped = 0
    for comment, statement in _statements(text):
        if _WANTED.match(statement):
            if parsed := sql.parse(statement):
                script.run(parsed[0][0], parsed[1], statement, comment)
            else:
                skipped += 1
    if not script.tables and not script.queries:
        return None
    notices = (f"{skipped} of its statements could not be parsed and were skipped",) if skipped else ()
    kind = "schema" if script.tables else "queries"
    return layout.document(kind, families.fold(script.tables.values()), script.queries, notices=notices)


def _statements(text: str) -> Iterator[tuple[str, str]]:
    """Each statement with the comment right above it."""
    start = 0
    for piece in _PIECE.finditer(text):
        if piece["end"] is not None:
            preamble = _PREAMBLE.match(text, start, piece.start())
            assert preamble
            nearest = preamble[0].rstrip(" \t").rpartition("\n\n")[2]
            yield " ".join(_LINE_COMMENT.findall(nearest)), text[preamble.end() : piece.start()].strip()
            start = piece.end()


class _Script:
    """The state of a database after each statement of a script."""

    def __init__(self) -> None:
        self.tables: dict[str, Table] = {}
        self.queries: list[PastQuery] = []
        self.catalog = self.schema = ""

    def run(self, statement: exp.Expr, dialect: str, text: str, comment: str) -> None:
        match statement:
            case exp.Use():
                self._use(statement)
            case exp.Create() if statement.kind in ("TABLE", "VIEW"):
                self._create(statement, dialect, comment)
            case exp.Comment():
                self._comment(statement)
            case exp.Alter() if table := self._known(statement.this):
                for action in statement.args.get("actions") or ():
                    self._alter(table, action, dialect)
            case exp.Drop():
                for name in statement.find_all(exp.Table):
                    self.tables.pop(self._id(name).casefold(), None)
            case exp.Query():
                record = {"question": comment, "sql": text, "dialect": dialect}
                record |= {"catalog": self.catalog, "schema": self.schema}
                if query := history.past_query(record):
                    self.queries.append(query)

    def _use(self, use: exp.Use) -> None:
        kind, name = use.text("kind").upper(), sql.table_name(use.this)
        if kind in ("DATABASE", "CATALOG"):
            self.catalog, self.schema = name, ""
        elif kind in ("", "SCHEMA"):  # and not a role or a warehouse
            catalog, _, self.schema = name.rpartition(".")
            self.catalog = catalog or self.catalog

    def _id(self, table: exp.Table) -> str:
        name = sql.table_name(table)
        defaults = (self.catalog, self.schema)[: max(0, 2 - name.count("."))]
        return layout.qualified(*defaults, name)

    def _known(self, table: exp.Table) -> Table | None:
        return self.tables.get(self._id(table).casefold())

    def _create(self, create: exp.Create, dialect: str, comment: str) -> None:
        if create.find(exp.TemporaryProperty):
            return
        described = create.find(exp.SchemaCommentProperty)
        description = described.name if described else _option(create.args.get("properties")) or comment
        table = Table(self._id(create.this.find(exp.Table)), str(create.kind).lower(), description)
        self.tables[table.id.casefold()] = table
        for part in create.this.expressions:
            self._add(table, part, dialect)
        if isinstance(query := create.expression, exp.Query):
            if not table.columns:
                table.columns = {name: Column(name) for name in query.named_selects if name not in ("", "*")}
            sources, facts = sql.usage([query], dialect)
            table.facts += [fact("relation", table=source) for source in sources] + facts

    def _add(self, table: Table, part: exp.Expr, dialect: str) -> None:
        """A column or a constraint."""
        own = []
        if isinstance(part, exp.ColumnDef | exp.Identifier):
            own = [part.name]
            described = part.find(exp.CommentColumnConstraint)
            remarks = " ".join(remark for node in part.walk() for remark in node.comments or ())
            kind = part.args.get("kind")
            comment = described.name if described else _option(part) or remarks
            table.columns[part.name] = Column(part.name, kind.sql(dialect) if kind else "", comment)
        for key in part.find_all(exp.PrimaryKey, exp.PrimaryKeyColumnConstraint):
            if names := own or [name.name for name in key.find_all(exp.Identifier)]:
                table.facts.append(fact("key", columns=", ".join(names)))
        for reference in part.find_all(exp.Reference):
            foreign = reference.find_ancestor(exp.ForeignKey)
            ours = [name.name for name in foreign.expressions] if foreign else own
            other = self._id(reference.this.find(exp.Table))
            theirs = [name.name for name in reference.this.expressions] or self._key(other) or ours
            table.facts += [
                fact("join", table=table.id, column=column, other_table=other, other_column=other_column)
                for column, other_column in zip(ours, theirs, strict=False)
            ]

    def _key(self, table_id: str) -> list[str]:
        facts = map(layout.read_fact, self.tables.get(table_id.casefold(), Table("")).facts)
        return next((found[1]["columns"].split(", ") for found in facts if found and found[0] == "key"), [])

    def _alter(self, table: Table, action: exp.Expr, dialect: str) -> None:
        match action:
            case exp.RenameColumn():
                old, new = action.this.name, action.args["to"].name
                columns = [each._replace(name=new) if each.name == old else each for each in table.columns.values()]
                table.columns = {column.name: column for column in columns}
            case exp.AlterRename():
                del self.tables[table.id.casefold()]
                namespace = table.id.rpartition(".")[0]
                table.id = self._id(action.this) if action.this.db else layout.qualified(namespace, action.this.name)
                self.tables[table.id.casefold()] = table
            case exp.Drop() if action.kind == "COLUMN":
                for name in action.find_all(exp.Identifier):
                    table.columns.pop(name.name, None)
            case exp.AlterColumn() if action.args.get("dtype") and action.name in table.columns:
                retyped = table.columns[action.name]._replace(type=action.args["dtype"].sql(dialect))
                table.columns[action.name] = retyped
            case _:
                self._add(table, action, dialect)

    def _comment(self, comment: exp.Comment) -> None:
        *owner, name = [part.name for part in comment.this.parts]
        text = comment.expression.name
        if isinstance(comment.this, exp.Table):
            if table := self._known(comment.this):
                table.description = text
        elif owner and (table := self._known(exp.table_(*reversed(owner)))):
            for column in table.columns.values():
                if column.name.casefold() == name.casefold():
                    table.columns[column.name] = column._replace(comment=text)


def _option(node: exp.Expr | None) -> str:
    """BigQuery's `OPTIONS (description = '...')`."""
    options = node.find_all(exp.Property) if node else ()
    return next((each.args["value"].name for each in options if each.name.lower() == "description"), "")
