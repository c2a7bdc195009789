import pytest

SETTINGS = "| Name | Default |\n|---|---|\n| ttl | 5 |"


@pytest.mark.parametrize(
    ("title", "path", "subject"),
    [
        ("Auth Service", "a/b.md", "Auth Service"),
        (None, "notes/ledger.md", "ledger"),
        (None, "billing/README.md", "billing"),
        ("Overview", "billing/docs/zh-CN/index.md", "billing"),
        ("Overview", "services/ledger.md", "ledger"),
        ("Configuration", "ledger/configuration.md", "ledger"),
        ("FAQ", "ledger/faq.md", "ledger FAQ"),
        ("FAQ", "en/faq.md", "FAQ"),
        ("鉴权服务（auth-service）", "a.md", "鉴权服务"),
        ("Request Throttling (throttle-req)", "a.md", "throttle-req"),
        ("Set up SSO with Keycloak (OIDC)", "a.md", "Set up SSO with Keycloak (OIDC)"),
    ],
)
def test_a_document_is_about_its_title_or_else_its_place(extractor, title, path, subject):
    assert extractor.subject(title, path) == subject


@pytest.mark.parametrize(
    ("headings", "subject"),
    [
        ("# relay\n## Attributes", "relay"),
        ("# relay\n## Redis Cluster\n### Configuration", "relay"),
        ("# Relay Plugin\n## Token Service", "Relay Plugin"),
        ("# Handbook\n## Start Service", "Handbook"),
        ("# Handbook\n## Examples\n### Echo Service", "Handbook"),
        ("# Handbook\n## Timeouts", "Handbook"),
        ("# Handbook\n## Auth Service\n### Overview", "Auth Service"),
        ("# Handbook\n## Search Service", "Search Service"),
        ("# Handbook\n## Ledger\n### Configuration", "Ledger"),
        ("# Handbook\n## Ledger\nThe Ledger is a store of payments.\n", "Ledger"),
        ("# Architecture\n## Components\n### Scheduler", "Scheduler"),
        ("# 架构\n## 2. 鉴权服务（auth-service）\n### 配置", "鉴权服务"),
    ],
)
def test_claims_belong_to_the_nearest_heading_that_names_a_thing(claims, headings, subject):
    assert [claim.subject for claim in claims(f"{headings}\n{SETTINGS}", "parameter")] == [subject]


@pytest.mark.parametrize(
    "text",
    [
        "## Error budget\n\nThe downtime that is allowed.",
        "**Error budget**: The downtime that is allowed.",
        "- Error budget: The downtime that is allowed.",
        "| Term | Meaning |\n|---|---|\n| Error budget | The downtime that is allowed. |",
    ],
)
def test_each_term_of_a_glossary_is_defined(claims, text):
    found = [(claim.subject, claim.value) for claim in claims(f"# Glossary\n\n{text}", "definition")]
    assert found == [("Error budget", "The downtime that is allowed.")]


@pytest.mark.parametrize(
    ("text", "category"),
    [
        ("Ledger is a backend service that keeps accounts.", "backend service"),
        ("## Description\n\nThe `ledger` plugin keeps accounts.", "plugin"),
        ("Ledger 是负责记账的后端服务。", "后端服务"),
    ],
)
def test_the_opening_sentence_defines_the_subject_and_gives_its_category(claims, text, category):
    found = claims(f"# Ledger\n\n{text} More follows.")
    assert [claim.value for claim in found if claim.kind == "definition"] == [text.rpartition("\n")[2]]
    assert [claim.value for claim in found if claim.kind == "category"] == [category]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# 鉴权服务（auth-service）", [("鉴权服务", "auth-service")]),
        ("# Ledger\nLedger, also known as the Book, keeps accounts.", [("Ledger", "Book")]),
        ("# Ledger\nLedger (aka `books` or LDG) keeps accounts.", [("Ledger", "books"), ("Ledger", "LDG")]),
        ("# Ledger\nLedger keeps accounts. It is also called Book Keeper.", [("Ledger", "Book Keeper")]),
        ("# Auth Service\nThe Auth Service (authsvc) signs users in.", [("Auth Service", "authsvc")]),
        ("# Notes\nCheck the Horizontal Pod Autoscaler (HPA) first.", []),  # it rests on the rest of the corpus
        ("# 说明\n统一身份认证平台（简称统一认证）负责登录。", [("统一身份认证平台", "统一认证")]),
        ("---\ntitle: Ledger\naliases: [Book, /old/ledger/]\n---", [("Ledger", "Book")]),
        ("---\ntitle: Ledger\naliases:\n  - Book\n  - ../ledger.html\n---", [("Ledger", "Book")]),
        ("# Set up SSO with Keycloak (OIDC)", []),
        ("# Ledger (deprecated)", []),
        ("# Ledger (v2)", []),
        ("# Ledger\nLedger (written in Go) uses a queue (Kafka).", []),
        ("# Ledger\nThe handler is also called when a write fails.", []),
        ("# Ledger\nLedger is also called by Checkout.", []),
        ("# Ledger\nLedger is not also known as Book.", []),
    ],
)
def test_an_alias_is_another_name_and_not_any_remark(claims, text, expected):
    assert [(claim.subject, claim.value) for claim in claims(text, "alias")] == expected
