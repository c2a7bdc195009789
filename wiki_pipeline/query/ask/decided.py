"""What people have decided about the text that an answer quotes."""

from wiki_pipeline.query.ask import parameter_names
from wiki_pipeline.query.ask.reply import Reply, one_line
from wiki_pipeline.query.ask.results import Citation
from wiki_pipeline.records import Kind, overlap
from wiki_pipeline.render.escaping import code, literal
from wiki_pipeline.render.review_notes import review_notes
from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.store.tables.knowledge import Entity
from wiki_pipeline.store.tables.review import WithdrawnClaim


def tell(reply: Reply) -> None:
    """The right value comes before a passage that gives another, and the details of each mark come last."""
    for number, cited in enumerate(list(reply.citations), 1):
        withdrawn = [row for row in reply.tables.where(WithdrawnClaim, doc_id=cited.doc_id) if overlap(row, cited)]
        if not withdrawn or not _is_quoted(reply, cited):
            continue
        if number == 1:
            reply.paragraphs[:0] = filter(None, (_default_now(reply, claim) for claim in withdrawn))
        for note in review_notes(reply.tables, cited.doc_id, cited.char_start, cited.char_end, reply.labels):
            if note != reply.labels("partly_overruled") or cited.claim_id:  # a passage says so itself
                reply.say(f"⚠ {literal(note[:1].upper() + note[1:])} [{number}]")


def _is_quoted(reply: Reply, cited: Citation) -> bool:
    """Other claims are given by their fields, from which decisions have taken what is wrong."""
    claim = reply.tables.one(Claim, claim_id=cited.claim_id) if cited.claim_id else None
    return claim is None or (claim.kind in (Kind.STEP, Kind.PASSAGE) and claim.extractor != "decision")


def _default_now(reply: Reply, old: Claim) -> str | None:
    now = reply.tables.one(Claim, claim_id=old.claim_id) if old.kind == Kind.PARAMETER else None
    if now is None or now.qualifiers.get("default") == old.qualifiers.get("default"):
        return None
    for parameter in parameter_names.of_entity(reply.tables, now.entity_id, reply.language):
        if now in parameter.claims and len(parameter.defaults) == 1:
            entity, default = reply.tables.get(Entity, now.entity_id), parameter.defaults[0]
            subject = reply.phrase("subject", name=code(parameter.name), entity=reply.about(entity))
            value = code(one_line(default.text.replace("`", "")))
            return f"{reply.phrase('default', subject=subject, value=value)} {reply.cite(default.claims)}"
    return None
