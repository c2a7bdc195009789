import pytest


def stated(claims, text, title="Checkout"):
    found = claims(f"# {title}\n\n{text}\n", "relation")
    return "; ".join(f"{claim.subject} {claim.predicate} {claim.value}" for claim in found)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Checkout calls the auth service.", "Checkout calls auth service"),
        (
            "Checkout depends on Redis and `user-db`.",
            "Checkout depends_on Redis; Checkout depends_on user-db",
        ),
        ("The billing service reads from Kafka.", "billing service reads Kafka"),
        ("Ledger is called by Checkout.", "Checkout calls Ledger"),
        ("It is called by the Storefront.", "Storefront calls Checkout"),
        ("This service writes receipts to the `audit` queue.", "Checkout writes audit"),
        ("Checkout takes payments. It also calls [Ledger](ledger.md).", "Checkout calls Ledger"),
        ("Checkout is a service that depends on Vault.", "Checkout depends_on Vault"),
        (
            "Checkout depends on the key-store and main-db.",
            "Checkout depends_on key-store; Checkout depends_on main-db",
        ),
        ("Checkout calls Ledger and reads from Kafka.", "Checkout calls Ledger; Checkout reads Kafka"),
        ("Checkout calls Ledger and Billing calls Vault.", "Checkout calls Ledger; Billing calls Vault"),
        ("Checkout calls Ledger, which depends on Vault.", "Checkout calls Ledger; Ledger depends_on Vault"),
        ("Checkout and Billing depend on Vault.", "Checkout depends_on Vault; Billing depends_on Vault"),
        ("Consumers read from Kafka.", ""),
        ("Payments reads from Kafka.", "Payments reads Kafka"),
        ("Checkout is deployed on Fridays.", ""),
        ("Checkout calls Bank of Avalon.", "Checkout calls Bank of Avalon"),
        ("Today, Checkout calls Ledger.", "Checkout calls Ledger"),
        ("On startup, the billing service connects to PostgreSQL.", "billing service calls PostgreSQL"),
        ("Checkout depends on Redis, not Kafka.", "Checkout depends_on Redis"),
        ("Checkout does not call Ledger, but it depends on Vault.", "Checkout depends_on Vault"),
        ("Checkout depends on Redis but does not call Ledger.", "Checkout depends_on Redis"),
        ("Checkout, also known as Till, depends on Vault.", "Checkout depends_on Vault"),
        ("Checkout is part of the Shop Platform.", "Checkout part_of Shop Platform"),
        ("Checkout is a kind of Order Pipeline.", "Checkout is_a Order Pipeline"),
        ("Old Till has been replaced by Checkout.", "Checkout replaces Old Till"),
        ("`order_service` depends on `user_db`.", "order_service depends_on user_db"),
        ("auth-service depends on token-store.", "auth-service depends_on token-store"),
        ("Service A depends on Service B.", "Service A depends_on Service B"),
        ("The API gateway calls the auth service.", "API gateway calls auth service"),
        (
            "The checkout calls the ledger. The ledger depends on the archive.",
            "Checkout calls ledger; ledger depends_on archive",
        ),
        ("订单服务依赖鉴权服务和 Redis。", "订单服务 depends_on 鉴权服务; 订单服务 depends_on Redis"),
        (
            "订单服务调用支付网关完成扣款，并将事件写入 Kafka。",
            "订单服务 calls 支付网关; 订单服务 writes Kafka",
        ),
        ("库存服务被订单服务调用。", "订单服务 calls 库存服务"),
        ("订单服务从 Kafka 中读取事件。", "订单服务 reads Kafka"),
        ("订单服务是交易平台的一部分。", "订单服务 part_of 交易平台"),
        ("用户服务依赖用户数据库。", "用户服务 depends_on 用户数据库"),
    ],
)
def test_a_sentence_gives_its_relations_between_clean_names(claims, text, expected):
    assert stated(claims, text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Checkout does not depend on Redis.",
        "Checkout no longer calls Ledger.",
        "Checkout never calls Ledger.",
        "Checkout used to depend on Redis.",
        "Neither Checkout nor Billing depends on Redis.",
        "It is not true that Checkout calls Ledger.",
        "If Checkout calls Ledger, the call is logged.",
        "Does Checkout depend on Redis?",
        "The timeout depends on the load.",
        "It depends on the size of the basket.",
        "It depends on how many users there are.",
        "`max_size` depends on `page_size`.",
        "Checkout requires the Redis password.",
        "Checkout uses JSON.",
        "❌ Checkout calls Ledger.",
        "Checkout is a Java service.",
        "Latency is high. It depends on Redis.",
        "订单服务不依赖鉴权服务。",
        "订单服务不再调用支付网关。",
        "如果订单服务调用支付网关，则记录日志。",
    ],
)
def test_a_denial_a_supposition_or_a_common_noun_gives_none(claims, text):
    assert stated(claims, text) == ""


@pytest.mark.parametrize(
    "text",
    [
        "## Dependencies\n\n- Redis, for sessions\n- [auth-service](auth.md)",
        "Checkout depends on the following:\n\n- Redis\n- `auth-service`",
        "**Depends on:** Redis, auth-service",
        "🔗 **Depends on:** Redis, auth-service",
        "## 🔗 Dependencies\n\n- 🗄️ Redis\n- 🔑 `auth-service`",
        "👉 Checkout depends on:\n\n- Redis\n- `auth-service`",
        "| Service | Depends on |\n|---|---|\n| Checkout | Redis, auth-service |\n| Vault | None |",
    ],
)
def test_lists_labels_and_tables_of_dependencies_count(claims, text):
    assert stated(claims, text) == "Checkout depends_on Redis; Checkout depends_on auth-service"


@pytest.mark.parametrize(
    "symbol", ["🧾 ", "🧾", "⚠️ ", "ℹ️ ", "👩🏽‍💻 ", "🇩🇪 ", "1️⃣ ", "① ", "→ ", "• ", "※", ":tada: ", "=> "]
)
def test_a_symbol_before_a_sentence_does_not_hide_its_relation(claims, symbol):
    assert (
        stated(claims, f"这是一个服务。{symbol}对账服务依赖 Ledger Service。") == "对账服务 depends_on Ledger Service"
    )
    assert stated(claims, f"{symbol}Checkout takes payments. {symbol}It calls Ledger.") == "Checkout calls Ledger"
