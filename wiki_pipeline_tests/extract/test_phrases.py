import pytest

from wiki_pipeline.extract.phrases import RelationPhrases
from wiki_pipeline.vocabulary import Vocabulary

PHRASES = RelationPhrases(Vocabulary())


@pytest.mark.parametrize(
    ("text", "relation"),
    [
        ("Checkout calls the auth service.", "Checkout|calls|auth service"),
        ("The `ledger` is called by **Checkout**.", "Checkout|calls|ledger"),
        ("Checkout depends\non Redis, Kafka and Vault.", "Checkout|depends_on|Vault"),
        ("Checkout calls Ledger and writes receipts to Kafka.", "Checkout|writes|Kafka"),
        ("Checkout calls Ledger, which reads from Kafka.", "Ledger|reads|Kafka"),
        ("Checkout and Ledger both depend on Vault.", "Checkout|depends_on|Vault"),
        ("Checkout does not call Ledger, but reads from Kafka.", "Checkout|reads|Kafka"),
        ("It is fast. The Checkout service (Go) also calls [Ledger](l.md).", "Checkout|calls|Ledger"),
        ("订单服务依赖鉴权服务，并将事件写入 Kafka。", "订单服务|writes|Kafka"),
        ("鉴权服务被订单服务调用。", "订单服务|calls|鉴权服务"),
        ("账本是支付平台的一部分。", "账本|part_of|支付平台"),
    ],
)
def test_a_stated_relation_is_recognised(text, relation):
    assert PHRASES.states(text, *relation.split("|"))


@pytest.mark.parametrize(
    ("text", "relation"),
    [
        ("Checkout calls Ledger.", "Checkout|is_a|Ledger"),
        ("Checkout calls Ledger.", "Ledger|calls|Checkout"),
        ("Checkout is called by Ledger.", "Checkout|calls|Ledger"),
        ("Checkout never calls Ledger.", "Checkout|calls|Ledger"),
        ("Checkout no longer depends on Redis.", "Checkout|depends_on|Redis"),
        ("Checkout depends on Redis, not Kafka.", "Checkout|depends_on|Kafka"),
        ("If Checkout calls Ledger, retry.", "Checkout|calls|Ledger"),
        ("Checkout calls Ledger?", "Checkout|calls|Ledger"),
        ("Checkout calls Ledger and reads Kafka.", "Checkout|calls|Kafka"),
        ("Checkout calls Ledger and reads Kafka.", "Ledger|reads|Kafka"),
        ("Checkout calls Ledger, which reads Kafka.", "Checkout|reads|Kafka"),
        ("Checkout calls Ledger. Kafka is slow.", "Checkout|calls|Kafka"),
        ("Checkout calls ledger-v2.", "Checkout|calls|ledger"),
        ("Checkout is a client of Ledger.", "Checkout|is_a|Ledger"),
        ("Checkout is a part of Payments.", "Checkout|is_a|Payments"),
        ("订单服务不依赖鉴权服务。", "订单服务|depends_on|鉴权服务"),
        ("鉴权服务被订单服务调用。", "鉴权服务|calls|订单服务"),
    ],
)
def test_a_relation_that_is_denied_reversed_or_about_others_is_not(text, relation):
    assert not PHRASES.states(text, *relation.split("|"))


def test_a_user_can_add_a_relation(tmp_path):
    (tmp_path / "relations.toml").write_text('[predicates.owns]\nbackward = ["is owned by"]\n')
    phrases = RelationPhrases(Vocabulary(tmp_path))
    assert phrases.states("Ledger is owned by Finance.", "Finance", "owns", "Ledger")
    assert phrases.states("Finance owns Ledger.", "Finance", "owns", "Ledger")
