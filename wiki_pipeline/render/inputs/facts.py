"""An entity's claims as a reader wants them: agreeing ones folded, disagreeing ones side by side."""

import re
from collections.abc import Callable, Collection, Container, Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from wiki_pipeline.link.conflicts.literals import agree
from wiki_pipeline.link.conflicts.parameters import by_default, same_parameter
from wiki_pipeline.records import Kind
from wiki_pipeline.render.inputs.standing import age
from wiki_pipeline.store.steps import Interim, step
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.knowledge import Conflict
from wiki_pipeline.store.tables.review import WithdrawnClaim
from wiki_pipeline.store.tableset import Lookup, Tables, grouped
from wiki_pipeline.vocabulary.kinds import Declaration, shown_as

WARNING_KINDS = shown_as("callout")
_ESCAPED = re.compile(r"\\([!-/:-@\[-`{-~])")


class Fact(Struct, frozen=True):
    """One thing said, and every claim that says it."""

    text: str
    claims: tuple[Claim, ...]


class Parameter(Struct, frozen=True):
    """One parameter in one scope, from every source of one era that describes it."""

    name: str
    scope: str | None
    #: The one that a reader should see comes first.
    claims: tuple[Claim, ...]
    #: More than one when sources disagree.
    defaults: tuple[Fact, ...]
    #: The other defaults that past versions and retired documents give it.
    past_defaults: tuple[Fact, ...] = ()

    def field(self, name: str) -> str | None:
        """A qualifier, from the first claim that gives it."""
        return next((claim.qualifiers[name] for claim in self.claims if claim.qualifiers.get(name)), None)


class Procedure(Struct, frozen=True):
    name: str
    steps: tuple[Claim, ...]


def parameters(tables: Tables, entity_id: str, language: str | None = None) -> list[Parameter]:
    """Each as the newest sources have it: those of `language` in reading order, then those of other languages."""
    claims = _claims(tables, entity_id, [Kind.PARAMETER])
    ordered = sorted(claims, key=lambda c: (age(source_of(tables, c)), source_of(tables, c).language != language))
    found = []
    for group in same_parameter(ordered):
        newest, *past = (_parameter(of_era, tables.memo(disputes)) for of_era in by_era(tables, group))
        older = (fact for parameter in past for fact in parameter.defaults)
        differing = [old for old in older if not any(agree(old.text, now.text) for now in newest.defaults)]
        found.append(replace(newest, past_defaults=tuple(differing)))
    return found


def warnings(tables: Tables, entity_id: str, language: str | None = None) -> list[Fact]:
    """Deprecations, then warnings."""
    return [fact for kind in WARNING_KINDS for fact in facts(tables, entity_id, [kind], language)]


def facts(tables: Tables, entity_id: str, kinds: Collection[str], language: str | None = None) -> list[Fact]:
    """The claims of these kinds in `language`, or in any language if it has none and reviewers withdrew none.

    Current ones come first, and a document has no say where its successor has one.
    """
    speaking = {claim.doc_id for claim in tables.where(Claim, entity_id=entity_id)}
    claims = [
        claim for claim in _claims(tables, entity_id, kinds) if source_of(tables, claim).replaced_by not in speaking
    ]
    claims.sort(key=lambda claim: age(source_of(tables, claim)))
    native = [claim for claim in claims if source_of(tables, claim).language == language]
    return fold(native if native or (claims and _lost_some(tables, entity_id, kinds, language)) else claims)


def _lost_some(tables: Tables, entity_id: str, kinds: Collection[str], language: str | None) -> bool:
    """What was withdrawn in one language must not come back as its translation."""
    own = {(claim.doc_id, claim.subject) for claim in tables.where(Claim, entity_id=entity_id)}
    withdrawn = (row for row in tables.rows(WithdrawnClaim) if row.kind in kinds and (row.doc_id, row.subject) in own)
    return any(source_of(tables, row).language == language for row in withdrawn)


def stated(claim: Claim) -> str:
    if claim.kind == Kind.ENDPOINT:
        return f"{claim.qualifiers.get('method', '')} {claim.value}".strip()
    return claim.value


def fold(claims: Iterable[Claim], text_of: Callable[[Claim], str] = stated) -> list[Fact]:
    """One fact for each distinct text, in order of first appearance."""
    groups = grouped(claims, lambda claim: comparable(text_of(claim))).values()
    return [Fact(text_of(group[0]), tuple(group)) for group in groups]


def fold_declared(tables: Tables, kind: Declaration, claims: Iterable[Claim], language: str) -> list[Fact]:
    """What the newest sources among these claims say of a kind, in `language` if they say it in that."""
    dated = [(age(source_of(tables, claim)), claim) for claim in claims if claim.kind == kind.name]
    least = min((old for old, _ in dated), default=None)
    newest = [claim for old, claim in dated if old == least]
    native = [claim for claim in newest if source_of(tables, claim).language == language]
    return fold(native or newest, lambda claim: " · ".join(kind.stated(claim.value, claim.qualifiers).values()))


def unescaped(claim: Claim, value: str) -> str:
    """A value as one would type it. A claim holds it as its quote spells it, which in a table is with escapes."""
    if "\\" not in value or "`" in value or "|" not in claim.quote:
        return value
    before = claim.quote.partition(value)[0]
    is_code = before.count("`") % 2 or not claim.quote.lstrip().startswith("|")
    return value.replace("\\|", "|") if is_code else _ESCAPED.sub(r"\1", value)


def comparable(text: str) -> str:
    """Text without the differences that copying and formatting make."""
    return re.sub(r"[\s`*\"'“”]+", "", text).casefold().rstrip(".。")


def group_steps(steps: Iterable[Claim]) -> list[Procedure]:
    """A procedure ends where its document or name does, or where the numbering starts again."""
    runs: list[list[Claim]] = []
    for claim in steps:
        if runs and _follows(runs[-1][-1], claim):
            runs[-1].append(claim)
        else:
            runs.append([claim])
    found = (Procedure(run[0].qualifiers.get("procedure", ""), tuple(run)) for run in runs)
    copies = grouped(found, lambda one: (one.name, *(comparable(step.quote) for step in one.steps)))
    return [alike[0] for alike in copies.values()]


class InConflict(Interim):
    claim_id: str
    kind: str


@step((Conflict, "conflict_id"), InConflict)
def in_conflict(tables: Tables, conflict_id: str) -> list[InConflict]:
    conflict = tables.get(Conflict, conflict_id)
    return [InConflict(claim_id, conflict.kind) for claim_id in conflict.claim_ids]


def disputes(tables: Tables, kind: str = "default") -> Collection[str]:
    """The ids of the claims that are part of a conflict of this kind."""
    return Lookup(tables, InConflict, lambda rows: any(row.kind == kind for row in rows) or None)


def fold_parameters(claims: Sequence[Claim], disputed: Container[str]) -> list[Parameter]:
    """Groups the claims that describe one parameter. Whether defaults conflict is linking's verdict."""
    return [_parameter(group, disputed) for group in same_parameter(claims)]


def by_era(tables: Tables, claims: Iterable[Claim]) -> list[list[Claim]]:
    """The current claims, and those of each past version, in order of first appearance."""
    return list(grouped(claims, lambda claim: source_of(tables, claim).era).values())


def _parameter(claims: list[Claim], disputed: Container[str]) -> Parameter:
    defaults = [Fact(group[0].qualifiers["default"], tuple(group)) for group in by_default(claims)]
    if not any(claim.claim_id in disputed for claim in claims):
        defaults = defaults[:1]
    return Parameter(claims[0].value, claims[0].qualifiers.get("scope"), tuple(claims), tuple(defaults))


def _follows(previous: Claim, step: Claim) -> bool:
    same = previous.doc_id == step.doc_id
    same = same and previous.qualifiers.get("procedure") == step.qualifiers.get("procedure")
    return same and step.qualifiers.get("number") != "1"


def _claims(tables: Tables, entity_id: str, kinds: Collection[str]) -> list[Claim]:
    return [claim for claim in tables.where(Claim, entity_id=entity_id) if claim.kind in kinds]


def source_of(tables: Tables, claim: Claim) -> Document:
    return tables.memo(Tables.get, Document, claim.doc_id)
