"""The ordinary ways in which teams word facts, and wordings that only resemble them."""

import pytest


def found(claims, text, kind):
    return [
        " ".join(filter(None, [claim.subject, claim.predicate or claim.method, claim.value]))
        for claim in claims(f"# Till\n\n{text}\n", kind)
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Till relies heavily on Vault.", "Till depends_on Vault"),
        ("Till replaces the legacy `cash-service`.", "Till replaces cash-service"),
        ("Till calls the auth service's `/verify` endpoint.", "Till calls auth service"),
        ("订单服务通过 gRPC 调用库存服务。", "订单服务 calls 库存服务"),
        ("订单服务在下单时调用库存服务。", "订单服务 calls 库存服务"),
        ("订单服务使用 Redis 作为缓存。", "订单服务 depends_on Redis"),
        ("订单服务将事件写入到 Kafka 中。", "订单服务 writes Kafka"),
        ("交易平台包括订单服务和库存服务。", "订单服务 part_of 交易平台; 库存服务 part_of 交易平台"),
        ("## Dependencies\n\nRedis and Kafka.", "Till depends_on Redis; Till depends_on Kafka"),
        ("## Upstream dependencies\n\n- ledger - books\n- Kafka (no longer used)", "Till depends_on ledger"),
        ("## Dependencies\n\n| Type | Service |\n|---|---|\n| Hard | Redis |", "Till depends_on Redis"),
        ("| Field | Value |\n|---|---|\n| Depends on | Redis |", "Till depends_on Redis"),
        ("Till uses the following services:\n\n- auth-service", "Till depends_on auth-service"),
        ("In the old design, Till calls Ledger.", ""),
        ("Once migrated, Till depends on Redis.", ""),
        ("## Alternatives considered\n\nTill calls Ledger.", ""),
    ],
)
def test_only_relations_that_hold_today_are_found(claims, text, expected):
    assert "; ".join(found(claims, text, "relation")) == expected


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("# disk-store\n\nThe disk-store is a service that keeps files.", "disk-store"),
        ("# disk-store\n\n> A service that keeps files.", "disk-store"),
        ("# Storage\n\n`disk-store` is a service that keeps files.", "disk-store"),
        ("# 存储\n\n磁盘服务是一个保存文件的服务。", "磁盘服务"),
    ],
)
def test_a_service_is_defined_on_its_own_page_or_on_another(claims, text, subject):
    assert [claim.subject for claim in claims(text, "definition")] == [subject]
    assert [claim.subject for claim in claims(text, "category")] == [subject]


@pytest.mark.parametrize(
    "text",
    [
        "Till is not a database.",
        "The Till is down since Monday.",
        "## Description\n\nExplore the links below.",
        "**Metrics** are a kind of data.",
    ],
)
def test_a_state_a_pointer_or_a_common_word_gives_no_definition(claims, text):
    assert found(claims, text, "definition") == []


def test_a_category_comes_from_the_defining_clause_alone(claims):
    assert found(claims, "Till 是核心的资源对象，可以执行相应的插件。", "category") == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# Ledger\nThe Ledger, or LDG for short, keeps books.", ["LDG"]),
        ("# Ledger\nLedger is also known as LDG, Tally or Book.", ["LDG", "Tally", "Book"]),
        ('# Ledger\nLedger (also known as "the Book") keeps books.', ["Book"]),
        ("# Ledger\nWe restart the Ledger, also known as Tally, daily.", ["Tally"]),
        ("# Payment Gateway\nThe Payment Gateway (PayGW) routes payments.", ["PayGW"]),
        ("# 目标\n服务等级目标（Service Level Objective，SLO）是指目标。", ["Service Level Objective", "SLO"]),
        ("# Ledger\nKeep a copy of the Ledger, also known as Backup.", []),
        ("# 账本服务（Docker）", []),
        ("# sso\nThe `sso` plugin adds Single Sign On (SSO).", []),
    ],
)
def test_other_names_are_found_as_people_give_them(claims, text, expected):
    assert [claim.value for claim in claims(text, "alias")] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- **URL**: `/orders`\n- **Method**: `POST`", ["Till POST /orders"]),
        ("请求方式：POST\n\n请求地址：/orders", ["Till POST /orders"]),
        ("```\nPOST   /orders    Make one\n```", ["Till POST /orders"]),
        ("- [POST] /orders - make one", ["Till POST /orders"]),
        ("There is no `POST /orders`.", []),
    ],
)
def test_an_endpoint_is_found_unless_it_is_denied(claims, text, expected):
    assert found(claims, text, "endpoint") == expected


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Filters run in this order:\n\n1. Run global ones\n2. Run local ones", 0),
        ("On a request, the gateway will:\n\n1. Check the token\n2. Call upstream", 0),
        ("## How it works\n\n1. Read the file\n2. Send it", 0),
        ("## Lessons learned\n\n1. Test more\n2. Add alerts", 0),
        ("## 转换逻辑\n\n1. 选择实例\n2. 获取地址", 0),
        ("It takes these steps:\n\n1. Pick one.\n2. Host. Its address.\n3. Port. Its number.", 0),
        ("1. Create a pool.\n2. Bind it.\n3. You can also set it inline.", 2),
        ("Run these in this order:\n\n1. Stop it\n2. Start it", 2),
        ("To roll back:\n\n1. `helm rollback till`\n2. `kubectl get pods`", 2),
    ],
)
def test_steps_are_what_a_reader_does_and_not_what_a_system_does(claims, text, count):
    assert len(found(claims, text, "step")) == count


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("**Deprecated.** Use Ledger.", "deprecation"),
        ("## Old API (deprecated)\n\nText.", "deprecation"),
        ("【警告】会丢数据。", "warning"),
        ("> **Note**: this cannot be undone.", "warning"),
        ("## FAQ\n\n### How to reset a password\n\nAsk the owner.", "question"),
        ("## 为什么超时\n\n因为队列已满。", "question"),
    ],
)
def test_warnings_deprecations_and_questions_need_no_one_form(claims, text, kind):
    assert len(found(claims, text, kind)) == 1
