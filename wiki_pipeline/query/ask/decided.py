"""What people have decided about the text that an answer quotes."""

import re
from collections.abc import Callable

from wiki_pipeline.query.ask.from_claims import parameter_names
from wiki_pipeline.query.ask.reply import Reply, one_line
from wiki_pipeline.query.ask.results import Citation
from wiki_pipeline.records import Kind, overlap
from wiki_pipeline.render.parts.review_notes import review_notes
from wiki_pipeline.render.writing.escaping import code, literal
from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.store.tables.knowledge import Entity
from wiki_pipeline.store.tables.review import WithdrawnClaim


def tell(reply: Reply) -> None:
    """The right value comes before a passage that gives another. What cannot be marked in place is noted last."""
    for number, cited in enumerate(list(reply.citations), 1):
        mark = f"[{number}]"
        withdrawn = [row for row in reply.tables.where(WithdrawnClaim, doc_id=cited.doc_id) if overlap(row, cited)]
        if not withdrawn or not (mark in reply.verbatim or _is_quoted(reply, cited)):
            continue
        shown = [row for row in withdrawn if _mark_in_place(reply, mark, row)]
        if number == 1:
            reply.paragraphs[:0] = filter(None, (_default_now(reply, claim) for claim in withdrawn))
        for note in review_notes(reply.tables, cited.doc_id, cited.char_start, cited.char_end, reply.labels, shown):
            reply.say(f"⚠ {literal(note[:1].upper() + note[1:])} {mark}")


def _is_quoted(reply: Reply, cited: Citation) -> bool:
    """Other claims are given by their fields, from which decisions have taken what is wrong."""
    claim = reply.tables.one(Claim, claim_id=cited.claim_id)
    return claim is None or (claim.kind in (Kind.STEP, Kind.PASSAGE, Kind.DEFINITION) and claim.extractor != "decision")


def _mark_in_place(reply: Reply, mark: str, withdrawn: Claim) -> bool:
    """Whether the quote now says all that there is to say of it."""
    # Linking is slow to import, and most answers quote nothing that was overruled.
    from wiki_pipeline.link.review.lines import is_sentence, mark_of
    from wiki_pipeline.render.parts.withdrawals import with_mark

    def changed(change: Callable[[str], str]) -> bool:
        before = reply.paragraphs
        reply.paragraphs = [change(text) if mark in text else text for text in before]
        return reply.paragraphs != before

    if mark_of(withdrawn) and is_sentence(reply.tables, withdrawn):
        return changed(lambda text: with_mark(text, withdrawn, reply.labels))
    if (default := withdrawn.qualifiers.get("default")) and _lost_its_default(reply, withdrawn):
        cell = rf"(?m)^(\| `?{re.escape(withdrawn.value)}`? (?:\|.*?)?\| )(`?{re.escape(default)}`?)(?= \|)"
        changed(lambda text: re.sub(cell, r"\1~~\2~~", text))
    return False


def _lost_its_default(reply: Reply, old: Claim) -> Claim | None:
    """The parameter as it now is, if a decision took or changed its default."""
    now = reply.tables.one(Claim, claim_id=old.claim_id) if old.kind == Kind.PARAMETER else None
    return now if now and now.qualifiers.get("default") != old.qualifiers.get("default") else None


def _default_now(reply: Reply, old: Claim) -> str | None:
    if (now := _lost_its_default(reply, old)) is None:
        return None
    for parameter in parameter_names.of_entity(reply.tables, now.entity_id, reply.language):
        if now in parameter.claims and len(parameter.defaults) == 1:
            entity, default = reply.tables.get(Entity, now.entity_id), parameter.defaults[0]
            subject = reply.phrase("subject", name=code(parameter.name), entity=reply.about(entity))
            value = code(one_line(default.text.replace("`", "")))
            return f"{reply.phrase('default', subject=subject, value=value)} {reply.cite(default.claims)}"
    return None
