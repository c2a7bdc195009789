"""Relations that a model infers from two stated ones. It picks among chains, and can name nothing new."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from pydantic import BaseModel

from wiki_pipeline.extract.phrases import RelationPhrases
from wiki_pipeline.hashing import make_id
from wiki_pipeline.llm import Model, ModelFailed
from wiki_pipeline.llm.batches import Batches, BatchItem
from wiki_pipeline.records import Kind
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.knowledge import Relation
from wiki_pipeline.store.tables.models import ProposedRelation
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.synthesis.audiences import audience

# An entity that everything leads to and from would otherwise make the square of its edges.
_MOST_FOR_EACH_EDGE = 3
_LONGEST_QUOTE = 240


class Inference(BaseModel):
    id: int
    predicate: str


class Inferences(BaseModel):
    answers: list[Inference]


def propose(tables: Tables, model: Model) -> tuple[list[ProposedRelation], list[str]]:
    """The proposals, and a line for each chain that could not be asked about."""
    words = model.home.vocabulary.load("synthesis")
    predicates = RelationPhrases(model.home.vocabulary).predicates
    prompt = words["inference"] + "".join(f"\n  {name}: {meaning}" for name, meaning in predicates.items())
    chains, questions = [], []
    for chain in _chains(tables):
        readers = [audience(tables, claim) for claim in chain]
        confidential = any(reader.is_confidential for reader in readers)
        if model.may_read(confidential):
            chains.append(chain)
            questions.append(BatchItem("\n".join(map(_line, chain)), "", str(max(readers)), confidential))
    batches = Batches(model, "inference", prompt, Inferences, str, _divide, most=25, reply_share=0.15)
    proposals, failures = [], []
    for chain, answer in zip(chains, batches.answer_all(questions, "inferences"), strict=True):
        if isinstance(answer, ModelFailed):
            failures.append(f"Inferring relations of {chain[0].subject} failed: {answer}")
            continue
        allowed = {*words["general_predicates"], *(claim.qualifiers["predicate"] for claim in chain)}
        for predicate in set(answer) & allowed & set(predicates):
            claim_ids = tuple(claim.claim_id for claim in chain)
            doc_ids = tuple(dict.fromkeys(claim.doc_id for claim in chain))
            proposals.append(ProposedRelation(make_id("pro", claim_ids), predicate, claim_ids, doc_ids, model.name))
    return proposals, failures


def _chains(tables: Tables) -> Iterator[tuple[Claim, Claim]]:
    """Claims from A to B and from B to C, where nothing but a link leads from A to C yet."""
    prose = {doc_id for doc_id, kind in tables.select(Document, "doc_id", "kind") if kind == "prose"}
    claims = {claim.claim_id: claim for claim in tables.where(Claim, kind=Kind.RELATION) if claim.doc_id in prose}
    edges = [edge for edge in tables.rows(Relation) if edge.predicate != "see_also"]
    joined = {(edge.subject_id, edge.object_id) for edge in edges}
    leaving: dict[str, dict[str, Claim]] = defaultdict(dict)
    for edge in edges:
        if edge.claim_id in claims:
            leaving[edge.subject_id].setdefault(edge.object_id, claims[edge.claim_id])
    for start, firsts in leaving.items():
        for middle, first in firsts.items():
            for end, second in islice(leaving.get(middle, {}).items(), _MOST_FOR_EACH_EDGE):
                if end != start and (start, end) not in joined:
                    yield first, second


def _line(claim: Claim) -> str:
    quote = " ".join(claim.quote.split())[:_LONGEST_QUOTE]
    return f"{claim.subject} {claim.qualifiers['predicate']} {claim.value}: “{quote}”"


def _divide(reply: Inferences, questions: Sequence[BatchItem]) -> list[list[str]]:
    given = {answer.id: [answer.predicate] for answer in reply.answers}
    return [given.get(number, []) for number in range(1, len(questions) + 1)]
