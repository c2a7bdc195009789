"""What the health report needs and SQL cannot work out."""

from datetime import datetime
from typing import Annotated

from wiki_pipeline.store.tables.corpus import DocId
from wiki_pipeline.store.tables.row import Row, col


class Upkeep(Row, frozen=True):
    """Who keeps a document and when its review is due, if either is known."""

    table, key, access = "upkeep", ("doc_id",), "derived"

    doc_id: DocId
    owners: Annotated[tuple[str, ...], col("People, teams or channels, as written.")] = ()
    due_at: Annotated[datetime | None, col("The start, in UTC, of the day on which its review is due.")] = None


class DeadLink(Row, frozen=True):
    """A link that is meant for a page of the wiki, and that no document fits."""

    table, key, access = "dead_links", ("claim_id",), "derived"

    claim_id: Annotated[str, col("The link's claim.")]
    target: Annotated[str, col("The path that it asks for, from the root of the source or the site.")]
