"""Claims about warehouse assets, from the Markdown that `parse.warehouse` makes of exports."""

from collections.abc import Iterable, Iterator

from wiki_pipeline.extract import check
from wiki_pipeline.parse.warehouse import layout
from wiki_pipeline.records import Kind, SectionText, Statement
from wiki_pipeline.vocabulary import Vocabulary


def extract(section: SectionText, vocabulary: Vocabulary) -> list[Statement]:
    found: Iterable[Statement] = ()
    if section.kind == "asset":
        from wiki_pipeline.extract.warehouse_written import WrittenSection

        found = WrittenSection(section, vocabulary).statements()
    elif section.heading_path:
        found = _generated(section)
    return [statement for statement in found if not check.problem(statement, section)]


def _generated(section: SectionText) -> Iterator[Statement]:
    title, text = section.heading_path[-1], section.text.rstrip("\n")
    is_query = title.startswith(layout.QUERY_HEADING)
    subject = "" if is_query else title
    heading, *blocks = text.split("\n\n")
    if subject:
        yield Statement(Kind.NAME, subject, title, 0, len(heading))
    start = len(heading) + 2
    for block in blocks:
        end = start + len(block)
        if block.startswith("```"):  # the last block, which may hold blank lines
            sql = text[start:].partition("\n")[2].rpartition("\n")[0]
            yield Statement("query", subject, sql, start, len(text))
            return
        if block.startswith(layout.COLUMNS_HEADER):
            yield Statement("columns", subject, title, start, end)
        elif block.startswith("- "):
            yield from _facts(block, subject, start)
        else:
            yield Statement("scenario" if is_query else Kind.DEFINITION, subject, block, start, end)
        start = end + 2


def _facts(block: str, subject: str, start: int) -> Iterator[Statement]:
    for line in block.split("\n"):
        if found := layout.read_fact(line):
            kind, fields = found
            value = fields.pop(next(iter(fields)))
            if kind == Kind.RELATION:
                fields["predicate"] = "depends_on"
            yield Statement(kind, subject, value, start, start + len(line), fields)
        start += len(line) + 1
