"""Discovery's keyed steps. The warehouse is one key, so an edit of prose runs only that document's."""

import re
from collections.abc import Iterable, Iterator

from msgspec import Struct

from wiki_pipeline.discovery.assets import exports
from wiki_pipeline.discovery.assets.names import Names, TableName
from wiki_pipeline.hashing import fingerprint
from wiki_pipeline.link.inputs import Extracted, per_document
from wiki_pipeline.store.steps import step, value
from wiki_pipeline.store.tables.review import Decision
from wiki_pipeline.store.tables.warehouse import Annotation, Asset, AssetEdge, PastQuery
from wiki_pipeline.store.tableset import Lookup, Tables
from wiki_pipeline.vocabulary import Vocabulary

# A bare word such as "orders" is more often English than a table, unless it is set as code.
_TABLE_IN_PROSE = re.compile(r"`(\w+)`|([\w-]+(?:\.[\w*-]+)+|[^\W_]+_[\w*]+)")
MADE = (Asset, Annotation, PastQuery, AssetEdge)


@value(None)
def version(tables: Tables, _: str) -> str:
    """Of all that documents and people say about the warehouse. Empty if there is none."""
    decisions = [tables.where(Decision, kind=kind) for kind in ("drift", "synonym")]
    return fingerprint(found, exports.claims(tables), decisions) if (found := exports.documents(tables)) else ""


@value(None)
def has_warehouse(tables: Tables, _: str) -> bool:
    return bool(exports.documents(tables))


@step(None, *MADE, TableName)
def assembled(tables: Tables, _: str) -> Iterable[Struct]:
    if not has_warehouse(tables):
        return ()
    from wiki_pipeline.discovery.assets.assembly import assemble  # with NumPy and SciPy

    return assemble(tables, tables.setting(Vocabulary))


@per_document(AssetEdge)
def described(tables: Tables, doc_id: str) -> Iterator[AssetEdge]:
    """From a prose document to the assets that it names."""
    if has_warehouse(tables) and (document := tables.get(Extracted, doc_id).document).kind == "prose":
        names = Names(Lookup(tables, TableName, list))
        written = dict.fromkeys(code or bare for code, bare in _TABLE_IN_PROSE.findall(document.text))
        found = dict.fromkeys(asset_id for name in written if name[0] != "*" for asset_id in names.find(name))
        yield from (AssetEdge(doc_id, "describes", one) for one in found if tables.has(Asset, asset_id=one))


STEPS = (assembled, described)
