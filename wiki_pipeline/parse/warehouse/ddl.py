"""SQL scripts: the tables that they define, and the queries that they hold."""

import re

from msgspec.structs import replace
from sqlglot import exp

from wiki_pipeline.markup import fence
from wiki_pipeline.parse.structure import from_markdown
from wiki_pipeline.parse.warehouse import dumps, families, history, layout, sql, statements
from wiki_pipeline.parse.warehouse.layout import Column, PastQuery, Table, fact
from wiki_pipeline.records import ParsedDocument

_FLAGS = re.IGNORECASE | re.DOTALL
_WANTED = re.compile(
    r"create\s+(?:(?!(?:function|procedure|proc|trigger|type|index|publication|stream|on|as)\s)\S+\s+){0,9}?"
    r"(?:table|view)\b|drop\s+(?:materialized\s+)?(?:table|view)\b"
    r"|comment\s+on\s+(?:table|(?:materialized\s+)?view|column)\b|use\b|select\b|with\b"
    # Owners, defaults, checks, triggers and the like change nothing that a page shows.
    r"|alter\s+(?:table|view)\b.*?\s(?:(?:primary|foreign)\s+key|rename|drop|(?<!column\s)type"
    r"|modify(?!\s*\(\S+\s+not\s+null)|change"
    r"|add(?!\s+(?:constraint|default|generated|check|unique|index|key|supplemental|row\s+access)\b))\b",
    _FLAGS,
)
_NAMESPACE = re.compile(
    r"create\s+(?:or\s+replace\s+)?(?:transient\s+)?(database|schema)\s+(?:if\s+not\s+exists\s+)?((?:\"[^\"]+\"|[\w$.])+)",
    _FLAGS,
)
_SEARCH_PATH = re.compile(r"""set\s+search_path\s*(?:=|to)\s*["']?(?!default\b)(\w+)""", _FLAGS)
# SQL Server's COMMENT ON: a property, its value, and the kind and name of a schema, a table and perhaps a column.
_PROPERTY = re.compile(r"exec(?:ute)?\s+[\w.\[\]]*sp_(?:add|update)extendedproperty\b[^']*'MS_Description'", _FLAGS)
_STRING = re.compile(r"'((?:[^']|'')*+)'")
# The headings that dump tools put above a table say nothing about it.
_BANNER = re.compile(r"Name: .*; Type: |(?:Table|view) structure for |DDL for ", _FLAGS)


def read(text: str) -> ParsedDocument | None:
    script = _Script(dumps.dialect_of(text))
    skipped = [each.line for each in statements.split(text, script.dialect) if not script.run(each)]
    count = f"{len(skipped)} of its statements could not be parsed and were skipped"
    notices = (f"{count} ({history.lines_named(skipped)})",) if skipped else ()
    if not script.tables and not script.queries:
        return replace(from_markdown(fence(text, "sql") + "\n"), notices=notices) if skipped else None
    kind = "schema" if script.tables else "queries"
    return layout.document(kind, families.fold(script.tables.values()), script.queries, notices=notices)


class _Script:
    """The state of a database after each statement of a script."""

    def __init__(self, dialect: str) -> None:
        self.dialect = dialect
        self.tables: dict[str, Table] = {}
        self.queries: list[PastQuery] = []
        self.catalog = self.schema = ""

    def run(self, statement: statements.Statement) -> bool:
        """False if the statement matters and cannot be parsed."""
        _, comment, text = statement
        if self.dialect == "snowflake" and (created := _NAMESPACE.match(text)):
            # There, to create a database or a schema is also to use it.
            self._use(created[1].upper(), created[2].replace('"', ""))
        elif path := _SEARCH_PATH.match(text):
            self.schema = path[1]
        elif _PROPERTY.match(text):
            self._describe([value.replace("''", "'") for value in _STRING.findall(text)])
        elif _WANTED.match(text):
            if not (parsed := dumps.parse(text, self.dialect)):
                return False
            self._apply(*parsed, text, "" if _BANNER.search(comment) else comment)
        return True

    def _apply(self, statement: exp.Expr, dialect: str, text: str, comment: str) -> None:
        match statement:
            case exp.Use():
                unsaid = "DATABASE" if self.dialect == "tsql" else "SCHEMA"
                self._use(statement.text("kind").upper() or unsaid, sql.table_name(statement.this))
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

    def _use(self, kind: str, name: str) -> None:
        if kind in ("DATABASE", "CATALOG"):
            self.catalog, self.schema = name, ""
        elif kind == "SCHEMA":  # and not a role or a warehouse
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
        for partitions in create.find_all(exp.PartitionedByProperty):  # Hive declares those columns only there
            for column in partitions.find_all(exp.ColumnDef):
                self._add(table, column, dialect)
        for copy in create.find_all(exp.LikeProperty, exp.InheritsProperty, exp.PartitionedOfProperty, exp.Clone):
            for parent in filter(None, map(self._known, reversed(list(copy.find_all(exp.Table))))):
                table.columns = parent.columns | table.columns
        if isinstance(query := create.expression, exp.Query):
            if not table.columns:
                table.columns = {name: Column(name) for name in query.named_selects if name not in ("", "*")}
            self._qualify(query)
            sources, facts = sql.usage([query], dialect)
            table.facts += [fact("relation", table=source) for source in sources] + facts

    def _qualify(self, query: exp.Query) -> None:
        """A bare name means the table of the current schema, and another schema may have one of that name."""
        ctes = {cte.alias.casefold() for cte in query.find_all(exp.CTE)}
        for source in query.find_all(exp.Table):
            if not source.catalog and source.name.casefold() not in ctes and self._known(source):
                source.set("db", exp.to_identifier(source.db or self.schema or None))
                source.set("catalog", exp.to_identifier(self.catalog or None))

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
            # SQL Server's CLUSTERED holds the columns, and stands beside the key.
            listed = (
                key if key.expressions else part.find(exp.ClusteredColumnConstraint, exp.NonClusteredColumnConstraint)
            )
            members = (listed.expressions or listed.this) if listed else ()
            if names := own or [name.name for member in members for name in member.find_all(exp.Identifier)]:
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

    def _describe(self, arguments: list[str]) -> None:
        text, names = "".join(arguments[1:2]), arguments[3::2]
        if len(names) == 2 or (len(names) == 3 and arguments[6].upper() == "COLUMN"):
            target = exp.column(names[2], names[1], names[0]) if names[2:] else exp.table_(names[1], names[0])
            self._comment(exp.Comment(this=target, expression=exp.Literal.string(text)))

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
