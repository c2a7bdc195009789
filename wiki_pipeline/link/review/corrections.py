"""Claims that people reject, correct or add."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from wiki_pipeline.hashing import make_id
from wiki_pipeline.link.names import key
from wiki_pipeline.link.review import lines
from wiki_pipeline.link.review.places import in_its_place
from wiki_pipeline.records import Kind, overlap
from wiki_pipeline.store.tables.corpus import Claim, Document, Section
from wiki_pipeline.store.tables.review import Decision, WithdrawnClaim
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary.kinds import BUILT_IN

#: What a claim asserts besides its value. When a source changes one, a decision on the old claim lapses.
_ASSERTED = tuple(field for kind in BUILT_IN.values() for field in kind.asserts)


class Rulings(NamedTuple):
    #: What becomes of each claim that a decision names, by its id.
    outcomes: dict[str, Claim | None]
    added: list[Claim]
    marked: list[WithdrawnClaim]


def cite(tables: Tables, claim: Claim, also: Collection[str] = ()) -> dict[str, Any]:
    """How a decision names a claim, so as to find it again after edits and renames."""
    document = tables.get(Document, claim.doc_id)
    return {
        "subject": claim.subject,
        "kind": claim.kind,
        "value": claim.value,
        "qualifiers": {name: text for name, text in claim.qualifiers.items() if name in (*_ASSERTED, *also)},
        "source": document.source,
        "path": document.path,
        "title": document.subject,
        "quote": claim.quote,
    }


def rulings(extracted: Tables, decisions: Sequence[Decision]) -> Rulings:
    """`extracted` has the documents that the decisions may mean, with their claims as they were found."""
    outcomes: dict[str, Claim | None] = {}
    added: dict[str, Claim] = {}
    marked: dict[str, WithdrawnClaim] = {}
    for decision in decisions:
        for cited in () if _has_lapsed(decision, extracted) else decision.data.get("withdraw", ()):
            if "mark" in cited and (line := lines.marked(extracted, cited)):
                marked[line.claim_id] = line
                for claim in extracted.where(Claim, section_id=line.section_id):
                    standing = outcomes.get(claim.claim_id, claim)
                    if standing and (left := lines.left_of(standing, line)) is not standing:
                        outcomes[claim.claim_id] = left
            for claim in cited_claims(extracted, cited):
                standing, changes = outcomes.get(claim.claim_id, claim), _changes(decision, claim)
                outcomes[claim.claim_id] = _corrected(standing, changes) if standing and changes else None
                outcomes |= dict.fromkeys(row.claim_id for row in _gathered_repeats(extracted, claim))
        if decision.approved and "claim" in decision.data:
            added |= {claim.claim_id: claim for claim in written_claims(extracted, decision.data["claim"])}
    return Rulings(outcomes, list(added.values()), list(marked.values()))


def withdrawn_by(tables: Tables) -> dict[str, list[Claim]]:
    """The withdrawn claims that each decision names. Get it with `tables.memo`."""
    withdrawn = tables.with_rows({Claim: tables.rows(WithdrawnClaim)})

    def named(cited: dict[str, Any]) -> Sequence[Claim]:
        line = lines.marked(tables, cited) if "mark" in cited else None
        return withdrawn.where(Claim, claim_id=line.claim_id) if line else cited_claims(withdrawn, cited)

    return {
        decision.decision_id: [claim for cited in decision.data["withdraw"] for claim in named(cited)]
        for decision in tables.rows(Decision)
        if "withdraw" in decision.data
    }


def _changes(decision: Decision, claim: Claim) -> dict[str, str]:
    """Empty if the whole claim goes. Older settlements of a default do not say that they are about that alone."""
    is_default = decision.kind == "conflict" and claim.kind == Kind.PARAMETER
    return dict(decision.data.get("set") or ({"default": ""} if is_default else {}))


def _gathered_repeats(tables: Tables, claim: Claim) -> list[Claim]:
    """An overruled value must not come back as a statement or a guide, even of a concept that is found later."""
    near = tables.where(Claim, section_id=claim.section_id) if claim.kind == Kind.DISPUTED else ()
    quoting = (row for row in near if row.gathered and row.kind in (Kind.STATEMENT, Kind.GUIDE))
    return [row for row in quoting if overlap(row, claim) and claim.value in row.quote]


def _has_lapsed(decision: Decision, tables: Tables) -> bool:
    """A dispute in prose is settled only while a source still disputes it with the value that was kept."""
    kept = [cited for cited in decision.data.get("kept", ()) if cited["kind"] == Kind.DISPUTED]
    return bool(kept) and not any(cited_claims(tables, cited) for cited in kept)


def written_claims(tables: Tables, cited: dict[str, Any]) -> Iterator[Claim]:
    """The claim that a person wrote, if its quote is still in its document, wherever that has moved."""
    documents = in_its_place(tables, cited) or tables.rows(Document)
    if (document := next((row for row in documents if cited["quote"] in row.text), None)) is None:
        return
    start = document.text.index(cited["quote"])
    for section in tables.where(Section, doc_id=document.doc_id):
        if section.char_start <= start < section.char_end:
            subject, qualifiers = cited.get("subject") or document.subject, cited.get("qualifiers", {})
            yield Claim(
                claim_id=make_id("c", section.section_id, subject, cited["kind"], cited["value"], qualifiers),
                entity_id="",
                subject=subject,
                kind=cited["kind"],
                value=cited["value"],
                doc_id=document.doc_id,
                section_id=section.section_id,
                char_start=start,
                char_end=start + len(cited["quote"]),
                quote=cited["quote"],
                qualifiers=qualifiers,
                extractor="decision",
            )


def cited_claims(tables: Tables, cited: dict[str, Any]) -> list[Claim]:
    """The claims that `cite` named, as they are now."""
    if "mark" in cited:  # a line, which is no claim
        return []
    stated = cited.get("qualifiers", {})
    alike = [
        claim
        for claim in tables.where(Claim, value=cited["value"])
        if claim.kind == cited["kind"]
        and all(claim.qualifiers.get(name) == stated.get(name) for name in (*_ASSERTED, *stated))
    ]
    if at_path := {row.doc_id for row in in_its_place(tables, cited)}:
        alike = [claim for claim in alike if claim.doc_id in at_path]
    same_quote = [claim for claim in alike if claim.quote == cited["quote"]]
    same_subject = [claim for claim in same_quote or alike if key(claim.subject) == key(cited["subject"])]
    if at_path:  # the quote may have been reworded, or the document retitled
        return same_subject or same_quote
    return same_subject if same_quote else []


def _corrected(claim: Claim, changes: dict[str, str]) -> Claim:
    own = {name: text for name, text in changes.items() if name in ("subject", "value")}
    qualifiers = {name: text for name, text in (claim.qualifiers | changes).items() if text and name not in own}
    return replace(claim, **own, qualifiers=qualifiers, extractor="decision", confidence=1.0)
