"""Which documents are current: each one's status, what replaces it, and its version of a manual.

All is worked out anew from paths and texts. So it follows a rename, and for a reader it rests on nothing hidden.
"""

from msgspec.structs import replace

from wiki_pipeline.link.standing.manuals import Placed, place_in_manuals
from wiki_pipeline.link.standing.notices import Notices
from wiki_pipeline.link.standing.successors import find_successors
from wiki_pipeline.store.tables.corpus import RETIRED, Document
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary


def with_standing(tables: Tables, vocabulary: Vocabulary) -> Tables:
    words, documents = vocabulary.load("standing"), tables.rows(Document)
    notices = Notices(words)
    said = {document.doc_id: notices.of(document) for document in documents}
    successors = find_successors(tables, said, words["notices"])
    places = place_in_manuals(documents, words["manuals"])

    def standing(document: Document) -> Document:
        status, successor = said[document.doc_id].status, successors.get(document.doc_id)
        place = places.get(document.doc_id, Placed())
        if status not in RETIRED:
            status = "archived" if place.is_past else "deprecated" if successor else status
        now = replace(
            document,
            status=status,
            replaced_by=successor or place.counterpart,
            manual=place.manual,
            manual_version=place.version,
        )
        return document if now == document else now  # the same row is not stored again

    return tables.with_rows({Document: list(map(standing, documents))})
