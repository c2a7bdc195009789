from wiki_pipeline.home.view import View
from wiki_pipeline.query.versions.upgrade import compare
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tableset import Tables


def view(model, *claims):
    rows = [
        Claim(repr(said), "e", subject, said[0], said[1], "d", "s", 0, 1, said[2], said[3], f"model:{model}")
        for subject, *said in claims
    ]
    return View(None, None, Tables({Document: [Document("d", "a.md", "", "", "en", "")], Claim: rows}))


def test_a_claim_that_is_restated_has_changed_and_one_that_both_models_find_has_not():
    same = "Till", "alias", "POS", "Till, or POS.", {}
    old = view(
        "old",
        same,
        ("Till", "parameter", "wait", "It waits 5 s.", {}),
        ("Till", "definition", "a tool", "Till is a tool for shops.", {}),
        ("Till", "owner", "Ops", "Ops runs it.", {}),
        ("Till", "warning", "Mind it.", "Mind it.", {}),
    )
    new = view(
        "new",
        same,
        ("Till", "parameter", "wait", "It waits 5 s", {"default": "5"}),
        ("Till", "definition", "a tool for shops", "Till is a tool for shops.", {}),
        ("Vault", "owner", "Ops", "Ops runs it.", {}),
        ("Till", "relation", "Vault", "Mind it.", {"predicate": "calls"}),
    )
    upgrade = compare(old, new)
    assert {name: [(one.before, one.after) for one in changes] for name, changes in upgrade.claims.items()} == {
        "gained": [(None, "Till: calls Vault")],
        "lost": [("Till: warning Mind it.", None)],
        "changed": [
            ("Till: parameter wait", "Till: parameter wait, default 5"),
            ("Till: owner Ops", "Vault: owner Ops"),
            ("Till: definition a tool", "Till: definition a tool for shops"),
        ],
    }


def test_a_claim_that_changed_only_in_its_quote_shows_both_quotes():
    old, new = (view("m", ("Till", "definition", "a tool", f"Till is a tool. It waits {n} s.", {})) for n in (5, 9))
    (change,) = compare(old, new).changed
    assert change.before == "Till: definition a tool “Till is a tool. It waits 5 s.”"
    assert change.after == "Till: definition a tool “Till is a tool. It waits 9 s.”"
