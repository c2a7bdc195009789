"""The check alone: it is put to claims of any kind about any sentence, also those that would not be sent."""

import pytest

from wiki_pipeline.extract import sentences
from wiki_pipeline.extract.model.checking import Checker
from wiki_pipeline.extract.model.leads import Lead
from wiki_pipeline.extract.model.meaning import Meaning
from wiki_pipeline.extract.model.schemas import Extraction, Schemas
from wiki_pipeline.extract.rules.lexicon import lexicon_of
from wiki_pipeline.records import SectionText
from wiki_pipeline.vocabulary import Vocabulary

LEXICON = lexicon_of(Vocabulary())
SCHEMAS = Schemas(LEXICON)
CHECKER = Checker(SCHEMAS.by_kind, Meaning(LEXICON), LEXICON)


def review(text, kind, *entries):
    """The last entry points to the last sentence, and so on backwards."""
    section = SectionText(f"## Overview\n\n{text}\n", ("Ledger", "Overview"), "Ledger", "en")
    _, *found = sentences.of_section(section.text)
    leads = [Lead(kind, words, start, end, at == 0) for at, (_, start, end, words) in enumerate(found)]
    return section, CHECKER.review(zip(leads[::-1], entries[::-1], strict=False), section, [], "model:test")


def outcome(text, kind, subject, value, **qualifiers):
    _, found = review(text, kind, {"name": subject, SCHEMAS.by_kind[kind].value_field: value} | qualifiers)
    return "accepted" if found.statements else "doubtful" if found.doubts else found.rejections[0].reason


def test_a_claim_is_kept_in_the_sources_own_text_whatever_its_markup():
    text = "> Yes. **Ledger** calls\n> [the `Vault`](vault.md) on “each” payment."
    section, found = review(text, "relation", {"name": "ledger", "object": "the vault", "predicate": "calls"})
    (claim,) = found.statements
    assert section.text[claim.char_start : claim.char_end] == text.removeprefix("> Yes. ")
    assert (claim.subject, claim.value) == ("Ledger", "Vault")


@pytest.mark.parametrize(
    ("text", "subject", "predicate", "object_", "expected"),
    [
        ("Ledger calls Vault.", "Ledger", "calls", "Vault", "accepted"),
        ("Vault is called by Ledger.", "Ledger", "calls", "Vault", "accepted"),
        ("订单服务依赖库存服务。", "订单服务", "depends_on", "库存服务", "accepted"),
        ("Ledger leans on Vault.", "Ledger", "depends_on", "Vault", "doubtful"),
        ("Ledger calls Vault.", "Ledger", "is_a", "Vault", "another relation"),
        ("Ledger calls Vault.", "Vault", "calls", "Ledger", "other way round"),
        ("Ledger calls Vault.", "Ledger", "adores", "Vault", "not on the list"),
        ("Ledger never calls Vault.", "Ledger", "calls", "Vault", "denies"),
        ("Ledger does not lean on Vault.", "Ledger", "depends_on", "Vault", "denies"),
        ("订单服务不依赖库存服务。", "订单服务", "depends_on", "库存服务", "denies"),
        ("It is not true that Ledger calls Vault.", "Ledger", "calls", "Vault", "denies"),
        ("Ledger calls [it](vault).", "Ledger", "calls", "Vault", "not in its quote"),
        ("In Dublin, Ledger calls Vault.", "Dublin", "calls", "Vault", "longer phrase"),
        ("Ledger uses Vault as a Cache.", "Ledger", "depends_on", "Cache", "longer phrase"),
        ("Ledger calls Vault's owner.", "Ledger", "calls", "Vault", "longer phrase"),
        ("Ledger calls Vault Proxy.", "Ledger", "calls", "Vault", "longer phrase"),
        ("Ledger uses a Vault (VT) backup schedule.", "Ledger", "depends_on", "Vault", "longer phrase"),
        ("Permission to invoke Vault is needed.", "Permission", "calls", "Vault", "longer phrase"),
        ("Ledger listens in all Regions and calls Vault.", "Regions", "calls", "Vault", "longer phrase"),
        ("Ledger cancellation is based on Vault.", "Ledger", "depends_on", "Vault", "longer phrase"),
        ("Now, make a Ledger function that calls Vault.", "Ledger", "calls", "Vault", "longer phrase"),
        ("The Ledger function calls Vault.", "Ledger", "calls", "Vault", "longer phrase"),
        ("Stream manager calls Vault.", "Stream", "calls", "Vault", "longer phrase"),
        ("The Ledger service calls Vault.", "Ledger", "calls", "Vault", "accepted"),
        ("It calls Vault.", "Ledger", "calls", "Vault", "both ends"),
        ("Ledger is fast. Till calls Vault.", "Ledger", "calls", "Vault", "both ends"),
        ("Ledger calls Till, and Kiosk calls Vault.", "Ledger", "calls", "Vault", "another relation"),
        ("Ledger, which in turn calls Vault, is old.", "Ledger", "calls", "Vault", "accepted"),
        ("Ledger, which the team calls Vault, is old.", "Ledger", "calls", "Vault", "doubtful"),
        ("Ledger and Vault are new.", "Ledger", "calls", "Vault", "only lists"),
        ("Ledger calls vault-proxy.", "Ledger", "calls", "Vault", "not in its quote"),
    ],
)
def test_a_relation_needs_its_type_its_direction_and_no_denial(text, subject, predicate, object_, expected):
    assert expected in outcome(text, "relation", subject, object_, predicate=predicate)


@pytest.mark.parametrize(
    ("text", "default", "accepted"),
    [
        ("Unless told otherwise, `timeout` is 30s.", "30", True),
        ("`timeout` ranges from 1 to 60 and defaults to 30.", "30", True),
        ("`timeout` ranges from 1 to 60 and defaults to 30.", "60", False),
        ("`timeout` defaults to 30.", "3", False),
        ("`timeout` defaults to 0.5.", "5", False),
        ("`timeout` defaults to 30 and `retries` defaults to 5.", "5", False),
        ("`timeout` does not default to 30.", "30", False),
        ("`timeout` must stay below 64.", "64", False),
        ("`timeout` was added in 2019.", "2019", False),
        ("For example, set `timeout` to 30.", "30", False),
        ("If not set, `timeout` is 30.", "30", True),
        ("By default `timeout` is set to 30.", "30", True),
        ("`timeout` 未设置时为 30。", "30", True),
        ("See the default, `fast`, and the `timeout` policy.", "fast", False),
        ("The default port in the `timeout` cluster is 30.", "30", False),
        ("By default, the settings (`timeout`, `fast`) are hidden.", "fast", False),
        ("`timeout` caused 30 outages.", "30", False),
        ("Most teams pick 30 for `timeout`.", "30", False),
        ("In staging, `timeout` is 30.", "30", False),
        ("Leave `timeout` alone unless you run 30 workers.", "30", False),
        ("`timeout` is off by default, but 30 works well.", "30", False),
        ("`timeout` has no default, and 30 works well.", "30", False),
    ],
)
def test_a_default_must_be_that_parameters_default(text, default, accepted):
    assert (outcome(text, "parameter", "Ledger", "timeout", default=default) == "accepted") == accepted


@pytest.mark.parametrize(
    ("text", "kind", "value", "accepted"),
    [
        ("Old hands know Ledger as Big Book.", "alias", "Big Book", True),
        ("The team calls Ledger Big Book.", "alias", "Big Book", True),
        ("Ledger calls Vault.", "alias", "Vault", False),
        ("Ledger is called by Vault.", "alias", "Vault", False),
        ("Ledger sits beside Vault.", "alias", "Vault", False),
        ("Ledger is not the same as Vault.", "alias", "Vault", False),
        ("Ledger is often referred to as the **Big Book**.", "alias", "Big Book", True),
        ("Ledger, which the team calls Big Book, is old.", "alias", "Big Book", True),
        ("Big Book is another name for Ledger.", "alias", "Big Book", True),
        ("Ledger, or LG for short, is old.", "alias", "LG", True),
        ("Ledger, aka Vault's diary, is old.", "alias", "Vault", False),
        ("Ledger time is for double entry, aka DE.", "alias", "DE", False),
        ("Ledger is now known as Books en Español.", "alias", "Books", False),
        ("Delete the `/v1/entries` directory.", "endpoint", "/v1/entries", False),
        ("Ledger (Vault) is old.", "alias", "Vault", False),
        ("Ledger writes a file called Books.", "alias", "Books", False),
        ("Ledger captures API calls for the Vault.", "alias", "Vault", False),
        ("The same Vault is used here.", "alias", "Vault", False),
        ("Ledger is maintained by Treasury.", "owner", "Treasury", True),
        ("Ledger, which is old, has long been run by the Treasury team.", "owner", "Treasury team", True),
        ("The Treasury team is responsible for Ledger.", "owner", "Treasury team", True),
        ("It is looked after by #treasury.", "owner", "#treasury", True),
        ("Ledger is managed by Terraform.", "owner", "Terraform", False),
        ("Ledger is no longer owned by Treasury.", "owner", "Treasury", False),
        ("Ledger will be owned by Treasury.", "owner", "Treasury", False),
        ("Ledger calls Vault, which is owned by Treasury.", "owner", "Treasury", False),
        ("Ledger uses a queue that is owned by Treasury.", "owner", "Treasury", False),
        ("Treasury owns the rack beside Ledger.", "owner", "Treasury", False),
        ("Treasury owns Ledger backups.", "owner", "Treasury", False),
        ("The Head of Treasury owns Ledger.", "owner", "Treasury", False),
        ("Ledger owns Treasury.", "owner", "Treasury", False),
        ("Most people call it Big Book.", "alias", "Big Book", True),
        ("Also known as Big Book.", "alias", "Big Book", True),
        ("Ledger 通常被称为账本。", "alias", "账本", True),
        ("Ledger and Vault share the same rack.", "alias", "Vault", False),
        ("Ledger has the same owner as Vault.", "alias", "Vault", False),
        ("Ledger is known to overload Vault.", "alias", "Vault", False),
        ("Ledger sits beside the safe (Vault).", "alias", "Vault", False),
        ("Ledger sits beside Vault, also known as Safe.", "alias", "Safe", False),
        ("Vault is also known as Safe.", "alias", "Safe", False),
        ("Ledger is a kind of in-memory cache.", "category", "cache", True),
        ("Ledger is one of the oldest databases.", "category", "databases", True),
        ("It serves as a cache.", "category", "cache", True),
        ("Ledger 是一个用于记账的服务。", "category", "服务", True),
        ("Ledger is a Vault client.", "category", "Vault client", True),
        ("Ledger is a Vault client.", "category", "client", True),
        ("Ledger is a **store** holding keys.", "category", "store", True),
        ("Ledger is a [service](a.md) written in Go.", "category", "service", True),
        ("Ledger is a cache and calls Vault.", "category", "cache", True),
        ("Ledger, a store, is old.", "category", "store", True),
        ("Ledger is a Vault client.", "category", "Vault", False),
        ("Ledger is a [Vault](vault.md) client.", "category", "Vault", False),
        ("Ledger is Vault's client.", "category", "Vault", False),
        ("Ledger is a Vault and Consul client.", "category", "Vault", False),
        ("Ledger is a database monitoring tool.", "category", "database", False),
        ("Ledger is a small, fast cache.", "category", "small", False),
        ("Ledger, a client of Vault, is old.", "category", "Vault", False),
        ("The Vault client Ledger is old.", "category", "Vault", False),
        ("Ledger 是一个 Vault 客户端。", "category", "Vault", False),
        ("Ledger is faster than Vault.", "category", "Vault", False),
        ("Ledger is deployed next to a database.", "category", "database", False),
        ("Ledger sits beside Vault, which is a database.", "category", "database", False),
        ("Vault is a database.", "category", "database", False),
        ("Ledger no longer answers at /v1/entries.", "endpoint", "/v1/entries", False),
        ("Till calls Ledger at night.", "definition", "at night", False),
        ("At heart Ledger is just an event log.", "category", "an event log", True),
        ("Ledger is not an event log.", "category", "event log", False),
        ("Ledger is fast and calls Vault.", "category", "Vault", False),
        ("Ledger answers at /v1/entries.", "endpoint", "/v1/entries", True),
        ("Ledger answers at /v1/entries.", "endpoint", "answers", False),
        ("In Ledger, this ID is called the Book ID.", "alias", "Book ID", False),
        ("In Dublin, Ledger is called the Book.", "alias", "Book", True),
    ],
)
def test_true_words_make_no_false_alias_category_owner_or_endpoint(text, kind, value, accepted):
    assert (outcome(text, kind, "Ledger", value) == "accepted") == accepted


@pytest.mark.parametrize(
    ("text", "accepted"),
    [
        ("**Ledger** is a service that records payments.", True),
        ("The Ledger service (LG) is simply our book of record.", True),
        ("In this guide, Ledger means the book of record.", True),
        ("Ledger, a log of payments, runs in Dublin.", True),
        ("Ledger: a log of payments.", True),
        ("The log of all payments is called the Ledger.", True),
        ("It is a log of payments.", True),
        ("Ledger 是一个记账服务。", True),
        ("Ledger is software that records payments.", True),
        ("Ledger: Ledger is a log of payments.", True),
        ("Ledger is a string containing all entries.", True),
        ("Ledger is a book in Dublin that holds all entries.", True),
        ("Books - Ledger is a log of payments.", True),
        ("Ledger is the service that you created for Till.", False),
        ("Ledger is the account originally used for Till.", False),
        ("Ledger is an approved platform for surveys.", False),
        ("Ledger is a set of tools for U.S.", False),
        ("Ledger is a possibility.", False),
        ("Ledger is the latest in that range.", False),
        ("Ledger is the teams' responsibility.", False),
        ("Ledger represents the team at meetings.", False),
        ("Ledger - the latest release", False),
        ("Ledger is the driver for all decisions.", False),
        ("In this scenario, Ledger is a cache.", False),
        ("Entries that balance are referred to as Ledger.", True),
        ("These are known as Ledger.", False),
        ("This log is called Ledger.", False),
        ("Ledger - the log of the payment that failed.", False),
        ("Ledger - A list of entries for this account.", False),
        ("Ledger - A list of entries.", True),
        ("Ledger are formatted like books that banks keep.", False),
        ("In the console, this log is called Ledger.", False),
        ("The result is called a Ledger.", False),
        ("This is an opportunity to learn.", False),
        ("Vault is old. It is a store for secrets.", False),
        ("Ledger is so slow that Till waits.", False),
        ("Ledger: The backups must run at night.", False),
        ("Ledger restarts every night.", False),
        ("Ledger is slow on Mondays.", False),
        ("Ledger is a bit slow.", False),
        ("Ledger is the responsibility of Treasury.", False),
        ("Ledger is not a database.", False),
        ("Ledger is called by Till.", False),
        ("Ledger's owner is a contractor.", False),
        ("The backup of Ledger is a tarball.", False),
        ("If all goes well, Ledger is a cache.", False),
        ("Vault is a store for secrets.", False),
        ("Backups run at night.", False),
        ("It restarts every night.", False),
    ],
)
def test_a_definition_says_what_its_subject_is(text, accepted):
    assert (outcome(text, "definition", "Ledger", text) == "accepted") == accepted


@pytest.mark.parametrize(("method", "accepted"), [("GET", True), ("POST", False)])
def test_an_endpoint_takes_its_own_method(method, accepted):
    text = "Use `GET /entries` to read and `POST /drafts` to write."
    assert (outcome(text, "endpoint", "Ledger", "/entries", method=method) == "accepted") == accepted


def test_a_parameters_own_name_is_no_fact_about_it():
    assert "says nothing" in outcome("By default `timeout` is on.", "parameter", "", "timeout", type="timeout")


def test_a_name_is_kept_without_its_escapes():
    _, found = review("A low\\-level entry is a line of the log.", "definition", {"name": "low-level entry"})
    assert [claim.subject for claim in found.statements] == ["low-level entry"]


def test_an_entry_of_any_shape_is_left_for_the_check_and_costs_no_other():
    reply = Extraction.model_validate({"1": None, "2": ["words", None, {"alias": "n/a"}, {"name": 1, "alias": ["a"]}]})
    assert SCHEMAS.entries(reply, [None] * 3) == [[], [{"name": "words"}, {}, {}, {"name": "1", "alias": '["a"]'}], []]
    assert outcome("Ledger is also known as Books.", "alias", "Ledger", "") == "it gives no alias"


def test_steps_in_prose_are_numbered_in_the_sources_order():
    _, found = review(
        "Once traffic is low, drain the node. Then reboot it, and page on-call if it hangs.",
        "step",
        {"action": "drain the node", "precondition": "once traffic is low"},
        {"action": "reboot it", "on_failure": "page on-call"},
    )
    assert [(step.qualifiers["number"], step.value) for step in found.statements] == [
        ("1", "drain the node"),
        ("2", "reboot it"),
    ]
    assert found.statements[0].qualifiers["precondition"] == "Once traffic is low"
