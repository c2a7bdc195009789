"""Answers from the tables, on the sample."""

import pytest

from wiki_pipeline.query.ask import ask
from wiki_pipeline.store.tables.corpus import Document


@pytest.fixture
def asked(sample):
    def asked(question, **options):
        view = sample.wiki(**options).view()
        answer = ask(view, question)
        for number, cited in enumerate(answer.citations, 1):
            assert view.tables.get(Document, cited.doc_id).text[cited.char_start : cited.char_end] == cited.quote
            assert f"[{number}]" in answer.answer
        return answer

    return asked


def in_order(text, *parts):
    positions = [text.index(part) for part in parts]
    return positions == sorted(positions)


@pytest.mark.parametrize(
    ("question", "fact"),
    [
        ("What is the default of refresh_ttl in the auth service?", "`2592000`"),
        ("auth-service refresh ttl default", "`2592000`"),
        ("If I don't set `refresh_ttl` on AuthService, what do I get?", "`2592000`"),
        ("auth-service.refresh_ttl default?", "`2592000`"),
        ("what's the default of refresh_ttl?", "`2592000`"),
        ("鉴权服务的refresh_ttl默认是多少？", "默认值是 `2592000`"),
        ("What type is require_mfa in the auth service?", "`boolean`"),
        ("Is issuer required for auth-service?", "is required"),
        ("Is require_mfa mandatory?", "is optional"),
        ("Which values can signing_algorithm take?", "ES256, RS256"),
        ("What does max_login_attempts mean?", "Failed logins in a row"),
        ("鉴权服务的 max_login_attempts 是什么意思", "连续登录失败"),
        ("What is the default of issuer in the auth service?", "no default"),
        ("Which port does the API gateway listen on?", "`8443`"),
        ("What's the default for burst in the gateway?", "`100`"),
        ("storefront.cache_seconds default value", "`120`"),
        ("default rate_limit.burst of api-gateway", "`100`"),
        ("api-gateway 的默认超时时间是多少", "`30`"),
        ("What's the default of --canary in shipctl?", "`5`"),
        ("What is the default hold_minutes of the inventory service?", "is `15`"),
    ],
)
def test_a_question_about_one_fact_gets_that_fact_and_not_the_table(asked, question, fact):
    answer = asked(question)
    assert answer.route == "entity"
    assert fact in answer.answer
    assert "token_ttl" not in answer.answer


def test_conflicting_defaults_are_both_given_with_their_sources_and_the_warning(asked):
    answer = asked("What is the default token_ttl of the auth service?")
    assert in_order(answer.answer, "disagree", "`900`", "Restarting every replica")
    assert "`1800`" in answer.answer
    assert {"services/auth-service.md", "operations/peak-season.md"} <= {c.path for c in answer.citations}


def test_a_citation_has_its_heading_author_and_date(asked):
    cited = asked("default refresh_ttl of the auth service").citations[0]
    assert (cited.path, cited.heading_path[-1], cited.author) == (
        "services/auth-service.md",
        "Configuration",
        "Identity team",
    )
    assert cited.modified_at.date().isoformat() == "2026-10-14"


@pytest.mark.parametrize(
    ("question", "present", "absent"),
    [
        ("What settings does the payment service have?", ["provider_timeout", "capture_mode"], "token_ttl"),
        ("Which parameters of the auth service are required?", ["issuer"], "token_ttl"),
        ("库存服务有哪些配置项？", ["hold_minutes", "allow_oversell"], "token_ttl"),
        ("what is the front door", ["terminates TLS"], "listen_port"),
        ("What is an error budget?", ["downtime"], "Canary"),
        ("什么是鉴权服务？", ["负责用户登录"], "signs users in"),
        ("What is 鉴权服务?", ["signs users in"], "负责用户登录"),
        ("What else is the API gateway called?", ["front door"], "TLS"),
        ("What endpoints does the auth service expose?", ["POST /v2/token", "GET /v2/jwks"], "token_ttl"),
        ("What does POST /v2/revoke do?", ["Revokes a refresh token"], "jwks"),
        ("Is Legacy SSO deprecated?", ["Deprecated"], "cookie_domain"),
        (
            "How do I roll back a release?",
            ["shipctl history", "shipctl rollback", "error rate", "#deploys", "migrations"],
            "--canary",
        ),
        ("如何盘点库存？", ["暂停", "shipctl run", "录入", "恢复"], "hold_minutes"),
        ("How do I diagnose AuthHighErrorRate?", ["kubectl", "out of memory"], "failover --env"),
        ("AuthHighErrorRate is firing, what do I do?", ["kubectl", "failover --env", "page the"], "checkout"),
        ("can we deploy on fridays", ["until 15:00"], "staging-developer"),
        ("测试环境数据多久重置？", ["每周日"], "15:00"),
    ],
)
def test_definitions_lists_procedures_and_faqs_are_whole_and_in_order(asked, question, present, absent):
    answer = asked(question)
    assert answer.route == "entity"
    assert in_order(answer.answer, *present)
    assert absent not in answer.answer


@pytest.mark.parametrize(
    ("question", "present", "absent"),
    [
        (
            "what breaks if the auth service goes down?",
            ["API Gateway depends", "Indirectly", "Storefront"],
            "Notification",
        ),
        ("鉴权服务挂了会影响哪些服务？", ["API Gateway 依赖", "间接", "Storefront"], "session-store"),
        ("What does the auth service depend on?", ["session-store", "user-db"], "Gateway"),
        ("What can't function without session-store?", ["Auth Service", "Indirectly"], "user-db"),
        ("Will anything break if I restart the payment service?", ["Order Service"], "ledger-db"),
        ("What directly depends on the auth service?", ["API Gateway"], "Storefront"),
        ("Who calls the payment service?", ["Order Service calls"], "ledger-db"),
        ("Which services is the payment service called by?", ["Order Service calls"], "ledger-db"),
        ("payment-service 被谁调用？", ["Order Service 调用"], "ledger-db"),
        ("Who reads order-events?", ["Notification Service"], "writes"),
        ("What should I use instead of Legacy SSO?", ["replaces Legacy SSO"], "depends"),
        (
            "How is the storefront connected to ledger-db?",
            ["API Gateway", "Order Service", "Payment Service"],
            "Auth",
        ),
        ("Will the storefront break if session-store goes down?", ["API Gateway", "Auth Service"], "Order"),
        ("Does the auth service depend on the API gateway?", ["other way round"], "Storefront"),
    ],
)
def test_relations_are_followed_in_the_direction_asked(asked, question, present, absent):
    answer = asked(question)
    assert answer.route == "relation"
    assert in_order(answer.answer, *present)
    assert absent not in answer.answer


def test_a_denied_relation_gets_the_denial(asked):
    answer = asked("Does the notification service depend on the auth service?")
    assert answer.route == "search"
    assert "does not depend" in answer.citations[0].quote


@pytest.mark.parametrize("question", ["Which backend services are there?", "list all services", "有哪些服务？"])
def test_a_category_lists_its_members(asked, question):
    answer = asked(question)
    assert answer.route == "browse"
    assert in_order(answer.answer, "Auth Service", "Notification Service")
    assert "shipctl" not in answer.answer


@pytest.mark.parametrize(
    "question",
    [
        "What is the billing service?",
        "What is the default timeout of the billing service?",
        "What is the default token_ttl of the billing service?",
        "What is the default token_ttl of the partner auth service?",
        "What is the default of max_shards in the auth service?",
        "What is the default of capture_mode in the auth service?",
        "What is the default timeout of the auth service?",
        "What breaks if billing-service goes down?",
        "How do I restart the billing service?",
        "计费服务的默认超时时间是多少？",
        "订单服务依赖什么？",
        "What is the login service?",
        "Which value does auth-service assume for capture_mode when none is supplied?",
        "Do I need to fill in token_ttl when enabling edge-auth?",
        "What is the capital of France?",
        "今天天气怎么样",
        "",
        "?! \x00 \udcff",
    ],
)
def test_a_question_about_something_that_is_not_there_is_not_found(asked, question):
    answer = asked(question)
    assert (answer.answer, answer.citations) == (None, ())


def test_a_misspelt_name_is_suggested_and_not_guessed_at(asked):
    answer = asked("What is the default max_items of order-servise?")
    assert answer.answer is None
    assert answer.suggestions[0] == "Order Service"


def test_an_open_question_gets_passages_and_only_the_rows_that_match(asked):
    assert "ran out of memory" in asked("What was the root cause of the login outage?").answer
    answer = asked("Which chat channel covers ledger-db?")
    assert answer.route == "search"
    assert "payments-oncall" in answer.answer
    assert "messaging-oncall" not in answer.answer


def test_a_reader_gets_nothing_from_a_confidential_page_even_after_the_operator_asked(asked):
    question = "What depends on the auth service?"
    assert "fraud-scorer" in asked(question).answer
    assert "fraud-scorer" not in asked(question, principals=["user:someone"]).answer
    assert "fraud-scorer" in asked(question, principals=["group:security"]).answer
    hidden = asked("What is fraud-scorer?", principals=["user:someone"])
    assert (hidden.answer, hidden.suggestions, hidden.entities) == (None, (), ())


def test_a_passage_with_one_side_of_a_conflict_is_followed_by_both(asked):
    answer = asked("How long is an access token valid?")
    assert in_order(answer.answer, "How long an access token", "disagree", "`1800`")


def test_a_folder_lists_the_subjects_of_its_documents(asked):
    answer = asked("list the pages in the archive folder")
    assert answer.route == "browse"
    assert [cited.path for cited in answer.citations] == ["archive/legacy-sso.md"]
