"""Each rule of which decisions a reader has, on decisions that are written out here and never built."""

import pytest

from wiki_pipeline.access.restrict import Audience
from wiki_pipeline.home import Home
from wiki_pipeline.link.names import key
from wiki_pipeline.link.review.settlements import KEPT
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.knowledge import Conflict, Entity, Name
from wiki_pipeline.store.tables.ledger import Restriction
from wiki_pipeline.store.tables.review import Decision
from wiki_pipeline.store.tables.warehouse import DriftItem
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline_tests.access.test_decisions import service
from wiki_pipeline_tests.wikis import Project

FILES = {
    "a.md": service(30, more="It balances."),
    "b.md": service(45),
    "shop.md": service(9, "Shop"),
    "api/portal.md": service(1, "Portal"),
    "web/gateway.md": service(1, "Gateway"),
    "hr/vault.md": service(77, "Vault", "Vault calls Shop. It hoards."),
    "hr/bank.md": service(1, "Bank"),
    "hr/portal.md": service(1, "Portal"),
    "hr/gateway.md": service(1, "Gateway"),
    "hr/gone.md": service(1, "Zeppelin"),
}
#: For whom a decision holds: a reader from whom only present documents are hidden, and one who also lost a deleted one.
BOTH, NEITHER, UNLESS_DELETED = [True, True], [False, False], [True, False]


@pytest.fixture(scope="module")
def view(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("support"), FILES, '[linking]\nseparate_names = ["Gateway", "Portal"]')
    project.build()
    project.wiki().decide().add_entity("Bank")
    project.build({"hr/gone.md": None})
    return project.wiki().view()


@pytest.fixture(scope="module")
def audiences(view):
    present = {row.doc_id for row in view.tables.rows(Document) if row.path.startswith("hr/")}
    deleted = {view.tables.one(Restriction, path="hr/gone.md").doc_id}
    items = [DriftItem("secret", "drift", "", doc_ids=tuple(present)), DriftItem("open", "drift", "")]
    tables = view.tables.with_rows({DriftItem: items})
    return [Audience(tables, frozenset(one), view.home, tables, view.manifest) for one in (present, present | deleted)]


def holds(audiences, kind, *subjects, **fields):
    decision = Decision("d", kind, subjects, **fields)
    found = [audience.readable([decision]) for audience in audiences]
    assert all(one in ([], [decision]) for one in found)
    return list(map(bool, found))


@pytest.mark.parametrize(
    ("cited", "expected"),
    [
        ({"path": "a.md", "quote": "is a service"}, BOTH),
        ({"path": "a.md", "quote": "Since reworded."}, BOTH),
        ({"path": "a.md", "quote": "It hoards."}, NEITHER),
        ({"path": "hr/vault.md", "quote": "is a service"}, NEITHER),
        ({"path": "hr/vault.md", "source": "another", "quote": "It balances."}, BOTH),
        ({"path": "hr/gone.md", "quote": "Zeppelin"}, UNLESS_DELETED),
        ({"path": "moved.md", "quote": "It balances."}, BOTH),
        ({"path": "moved.md", "quote": "It hoards."}, NEITHER),
        ({"path": "moved.md", "quote": "Since reworded."}, UNLESS_DELETED),
    ],
)
def test_a_decision_on_a_claim_holds_for_those_who_can_read_wherever_that_may_be_now(audiences, cited, expected):
    assert holds(audiences, "claim", data={"claim": cited}) == expected


@pytest.mark.parametrize(
    ("kind", "subjects", "expected"),
    [
        ("entity", ["Vault"], BOTH),
        ("rename", ["Ledger"], BOTH),
        ("rename", ["Nowhere"], NEITHER),
        ("hide", ["Shop"], BOTH),
        ("hide", ["Vault"], NEITHER),
        ("conflict", ["Ledger"], UNLESS_DELETED),
        ("conflict", ["Ledger", "Shop"], NEITHER),
        ("merge", ["Ledger", "Shop"], BOTH),
        ("merge", ["Ledger", "Gateway"], BOTH),
        ("merge", ["Ledger", "Vault"], NEITHER),
        ("merge", ["Ledger", "Nowhere"], UNLESS_DELETED),
        ("link", ["Ledger", "Portal"], BOTH),
        ("link", ["Ledger", "Bank"], BOTH),
        ("link", ["Ledger", "Gateway"], NEITHER),
        ("link", ["Ledger", "Vault"], NEITHER),
        ("link", ["Ledger", "Nowhere"], UNLESS_DELETED),
    ],
)
def test_a_decision_that_gives_only_names_holds_for_those_who_know_them(audiences, kind, subjects, expected):
    assert holds(audiences, kind, *subjects) == expected


def test_an_answer_holds_for_those_who_see_its_question(view, audiences):
    (conflict,) = view.tables.rows(Conflict)
    assert holds(audiences, "conflict", "Shop", item_id=conflict.conflict_id) == BOTH
    assert holds(audiences, "drift", item_id="secret") == NEITHER
    assert holds(audiences, "drift", item_id="gone") == holds(audiences, "drift", item_id="open") == BOTH
    assert holds(audiences, "entity", doc_ids=(view.tables.one(Document, path="hr/vault.md").doc_id,)) == NEITHER


def test_a_merge_follows_its_evidence_and_a_link_its_names(audiences):
    seen, unseen = ({"evidence": [{"path": path, "quote": "is a service"}]} for path in ("a.md", "hr/vault.md"))
    assert holds(audiences, "merge", "Ledger", "Vault", data={"sides": [seen, seen]}) == BOTH
    assert holds(audiences, "link", "Ledger", "Vault", data={"sides": [seen, seen]}) == NEITHER
    assert holds(audiences, "merge", "Ledger", "Vault", data={"sides": [seen, unseen]}) == NEITHER
    (left,) = audiences[0].readable([Decision("d", "merge", ("Ledger", "Shop"), {"sides": [seen, unseen]})])
    assert left.data == {"sides": [seen, {"evidence": []}]}


@pytest.mark.parametrize(
    ("subject", "path", "value", "expected"),
    [
        ("Shop", "shop.md", "gone", BOTH),
        ("Shop", "shop.md", "timeout", NEITHER),
        ("Ledger", "hr/vault.md", "timeout", NEITHER),
    ],
)
def test_a_settlement_that_no_open_claim_opposes_holds_only_if_what_it_kept_was_open_and_is_gone(
    view, audiences, subject, path, value, expected
):
    def cited(path):
        claims = view.tables.where(Claim, doc_id=view.tables.one(Document, path=path).doc_id)
        (claim,) = (claim for claim in claims if claim.kind == "parameter")
        return {name: getattr(claim, name) for name in ("subject", "kind", "value", "quote", "qualifiers")} | {
            "path": path
        }

    data = {"withdraw": [cited("a.md")], "kept": [cited(path) | {"value": value}]}
    assert holds(audiences, "conflict", subject, data=data, summary=f"30 or 9?{KEPT}9") == expected


def test_a_claim_added_to_a_hidden_document_makes_no_name_known_though_an_open_one_has_its_quote(view):
    cited = {"subject": "Zebra", "kind": "definition", "value": "a service", "quote": "is a service"}
    added = Decision("added", "claim", ("Zebra",), {"claim": cited | {"path": "hr/vault.md"}}, approved=True)
    tables = view.tables.with_rows({Decision: [added]})
    hidden = frozenset([tables.one(Document, path="hr/vault.md").doc_id])
    assert holds([Audience(tables, hidden, view.home, tables, view.manifest)], "rename", "Zebra") == [False]


def document(doc_id, text="", **fields):
    return Document(doc_id, "a.md", "A", "A", "en", text, **fields)


def among(tmp_path, rows):
    """The reader from whom only the document "hidden" is."""
    return [Audience(Tables(rows), frozenset(["hidden"]), Home(tmp_path), Tables())]


def test_a_quote_that_is_still_at_its_path_in_one_source_has_not_moved(tmp_path):
    hidden = Document("hidden", "b.md", "B", "B", "en", "Said.")
    audience = among(tmp_path, {Document: [document("one", "Said."), document("two", source="other"), hidden]})
    assert holds(audience, "claim", data={"claim": {"path": "a.md", "quote": "Said."}}) == [True]


def test_a_change_of_schema_is_hidden_with_its_only_export(tmp_path):
    rows = {
        Document: [document("hidden", kind="schema")],
        DriftItem: [DriftItem("i", "drift", "", doc_ids=("hidden",))],
    }
    assert holds(among(tmp_path, rows), "drift", item_id="i") == [False]


def test_a_name_that_first_means_an_added_entity_is_no_hidden_namesake(view):
    added = Entity("added", "Ledger")
    tables = view.tables.with_rows(
        {
            Entity: [added, *view.tables.rows(Entity)],
            Name: [Name(key("Ledger"), "added", "Ledger"), *view.tables.rows(Name)],
        }
    )
    hidden = frozenset([tables.one(Document, path="hr/vault.md").doc_id])
    assert holds([Audience(tables, hidden, view.home, tables, view.manifest)], "link", "Ledger") == [True]
