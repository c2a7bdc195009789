"""Synonym groups: seeded by the user, widened by vectors, and confirmed in review."""

from collections.abc import Iterator

from wiki_pipeline import index
from wiki_pipeline.discovery.terms import matrices, vectors, words
from wiki_pipeline.hashing import make_id
from wiki_pipeline.home import Home
from wiki_pipeline.store.tables.review import Decision
from wiki_pipeline.store.tables.warehouse import AssetVector, SynonymItem
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary

_PROPOSED_PER_GROUP = 3
_LEAST_SIMILARITY = 0.6


def groups(tables: Tables, vocabulary: Vocabulary) -> dict[str, list[str]]:
    found = words.groups(vocabulary, "synonyms")
    for decision in tables.rows(Decision):
        if decision.kind == "synonym" and decision.approved and decision.data["group"] in found:
            found[decision.data["group"]].append(decision.data["word"])
    return found


def propose(tables: Tables, home: Home) -> Iterator[SynonymItem]:
    """For each seeded group, the warehouse's words that are nearest to one of its members."""
    seeded = words.groups(home.vocabulary, "synonyms")
    rows = tables.rows(AssetVector) if seeded else ()
    known = {row.text: row for row in reversed(rows) if vectors.embeddable(row.text) == [row.text]}
    if not known:
        return
    spelled = sorted(known)
    matrix = vectors.unpack([known[word] for word in spelled])
    for group, members in seeded.items():
        similarity = (index.embed_cached(home, members, "assets") @ matrix.T).max(axis=0)
        taken: set[tuple[str, ...]] = {(stem,) for member in members for stem in words.stems(member)}
        proposed = 0
        for place in matrices.best(similarity - _LEAST_SIMILARITY, len(spelled)):
            word = spelled[place]
            if words.stems(word) not in taken and proposed < _PROPOSED_PER_GROUP:
                taken.add(words.stems(word))
                proposed += 1
                yield SynonymItem(
                    make_id("rev", "synonym", group, word),
                    "synonym",
                    f'Does "{word}" mean the same as "{group}"?',
                    f"Its vector is close to the group's ({similarity[place]:.2f}).",
                    round(float(similarity[place]) / 2, 3),
                    (group, word),
                    doc_ids=(known[word].doc_id,),
                    data={"group": group, "word": word},
                )
