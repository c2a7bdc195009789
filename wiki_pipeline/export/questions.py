"""Question-answer pairs with their citations, as JSON Lines and as CSV."""

import csv
import io
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from wiki_pipeline.home.view import View
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.knowledge import Entity
from wiki_pipeline.store.tables.pages import QaPair

_COLUMNS = ("question", "answer", "entity", "language")
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def files(view: View, history: Iterable[View]) -> Iterator[tuple[str, bytes]]:
    records = [_record(view, pair) for pair in view.tables.rows(QaPair)]
    yield "qa_pairs.jsonl", msgspec.json.Encoder().encode_lines(records)
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow([*_COLUMNS, "sources"])
    for record in records:
        sources = "; ".join(dict.fromkeys(citation["path"] for citation in record["citations"]))
        writer.writerow(map(_as_text, [*(record[column] for column in _COLUMNS), sources]))
    # Excel reads a CSV file as UTF-8 only if it has a byte order mark.
    yield "qa_pairs.csv", text.getvalue().encode("utf-8-sig")


def _record(view: View, pair: QaPair) -> dict[str, Any]:
    citations = []
    for claim_id in pair.claim_ids:
        claim = view.tables.get(Claim, claim_id)
        document = view.tables.get(Document, claim.doc_id)
        span = {"char_start": claim.char_start, "char_end": claim.char_end, "quote": claim.quote}
        citations.append({"source": document.source, "path": document.path, **span, "url": document.url})
    entity = view.tables.get(Entity, pair.entity_id).name
    return {**msgspec.structs.asdict(pair), "entity": entity, "citations": citations}


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula, even a quoted one."""
    return f"'{cell}" if cell.lstrip().startswith(_FORMULA_STARTS) or cell.startswith(("\t", "\r")) else cell
