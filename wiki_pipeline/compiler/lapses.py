"""Telling a user that a move has parted a decision from the words that it was about."""

from wiki_pipeline.store import versions
from wiki_pipeline.store.files import Store
from wiki_pipeline.store.manifest import Manifest
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tables.review import Decision, WithdrawnClaim


def lost_decisions(store: Store, manifest: Manifest) -> list[str]:
    """Only the build that loses one can tell: it has the document's id, where a decision has a path and a title."""
    last = versions.last_build(store)
    if last is None or last.tables.get(WithdrawnClaim.table) == manifest.tables.get(WithdrawnClaim.table):
        return []
    old, new = (versions.tables_of(store, one) for one in (last, manifest))
    was, now = (set(side.select(WithdrawnClaim, "doc_id", "quote")) for side in (old, new))
    cited = [one for row in new.rows(Decision) for one in row.data.get("withdraw", ())]
    paths = set()
    for doc_id, quote in was - now:
        places = {one["path"] for one in cited if one["quote"] == quote}
        if places and (moved := new.one(Document, doc_id=doc_id)) and moved.path not in places and quote in moved.text:
            paths.add(moved.path)
    return [
        f"{path}: a decision on its text no longer applies, since it has moved and its title does not lead to it. "
        "`wiki review decisions` shows which has nothing to act on. Decide it again."
        for path in sorted(paths)
    ]
