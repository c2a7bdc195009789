import pytest

from wiki_pipeline.access.rules import Condition, Rules, doubts, narrowest, own_condition
from wiki_pipeline.settings.access import AccessRule

PUBLIC, INTERNAL = Condition("public"), Condition("internal")
HR, HR_AND_LEGAL = Condition("restricted", ("hr",)), Condition("restricted", ("hr", "legal"))
RULES = Rules(
    [
        AccessRule(paths="hr/**", visibility="restricted", principals=("hr", "legal")),
        AccessRule(paths="hr/pay/**", visibility="restricted", principals=("hr",)),
        AccessRule(paths="news/**", visibility="public", source="site"),
    ]
)


@pytest.mark.parametrize(
    ("condition", "admitted"),
    [
        (PUBLIC, ["", "sales", "hr"]),
        (INTERNAL, ["sales", "hr"]),
        (HR, ["hr"]),
        (Condition("confidential"), []),
    ],
)
def test_whom_a_condition_admits(condition, admitted):
    assert [who for who in ("", "sales", "hr") if condition.admits(frozenset(who.split()))] == admitted


def test_a_condition_implies_those_that_admit_all_its_readers():
    narrowing = [PUBLIC, INTERNAL, HR_AND_LEGAL, HR]
    for at, condition in enumerate(narrowing):
        assert [other for other in narrowing if condition.implies(other)] == narrowing[: at + 1]


@pytest.mark.parametrize(
    ("front_matter", "condition"),
    [
        ({}, PUBLIC),
        ({"Visibility": " Internal "}, INTERNAL),
        ({"visibility": "secret"}, Condition("confidential")),
        ({"principals": "legal, hr"}, HR_AND_LEGAL),
        ({"principals": [{"group": "hr"}]}, Condition("restricted", ("group:hr",))),
        ({"principals": ["hr"], "visibility": "confidential"}, Condition("confidential", ("hr",))),
    ],
)
def test_what_front_matter_asks_for(front_matter, condition):
    assert own_condition(front_matter) == condition
    assert bool(doubts(front_matter)) == (front_matter == {"visibility": "secret"})


@pytest.mark.parametrize(
    ("source", "path", "own", "condition"),
    [
        ("site", "news/a.md", None, PUBLIC),
        ("drive", "news/a.md", None, INTERNAL),
        ("site", "a.md", None, INTERNAL),
        ("site", "hr/pay/a.md", PUBLIC, HR),
        ("site", "hr/a.md", Condition("confidential"), Condition("confidential", ("hr", "legal"))),
    ],
)
def test_every_rule_that_matches_counts(source, path, own, condition):
    assert narrowest(RULES.conditions(source, path, own)) == condition


def test_a_move_opens_a_file_if_it_sheds_any_condition():
    assert RULES.opens("site", "hr/pay/a.md", "hr/a.md")
    assert not RULES.opens("site", "hr/a.md", "hr/pay/a.md")
    assert not RULES.opens("site", "hr/pay/a.md", "hr/pay/b.md")
