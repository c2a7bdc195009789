import pytest

from wiki_pipeline.synthesis.sentences import SentenceCheck, Source
from wiki_pipeline.vocabulary import Vocabulary

CALLS = "Ledger calls Vault up to 30 times for each payment."
SLOW = "Backups are slow at night because 3 batch jobs share the disk."
LEAVE = "You earn 4 hours in your first 3 years, and 8 hours after 15 years."

SAID = [
    (CALLS, "It calls Vault up to 30 times for each payment."),
    ("It is a service that calls Vault.", "Ledger is a service that calls Vault."),
    ("Ledger is an internal tool that tracks hours; we bill with it.", "Ledger tracks hours."),
    ("Ledger is an internal tool that tracks hours.", "Ledger is an internal tool."),
    ("Ledger (once Books) keeps payments.", "Ledger (once Books) keeps payments. [1]"),
    ("Ledger (see the diagram) keeps our payments.", "Ledger keeps payments."),
    ("Ledger - Long Event Log, a store for payments.", "Ledger is a store for payments."),
    ("Ledger, our oldest service, keeps payments.", "Ledger keeps payments."),
    ("Ledger keeps payments, and sends receipts.", "Ledger keeps payments."),
    ("Ledger doesn't store cards.", "Ledger does not store cards."),
    ("Ledger follows U.S. Treasury rules.", "Ledger follows U.S. Treasury rules."),
    ("Ledger is an internal tool for billing.", "Ledger is a tool for billing."),
    ("Ledger - The Long Log is an office.", "The Long Log (Ledger) is an office."),
    ("Entries in Ledger are private, but can be shared.", "Ledger entries are private but can be shared."),
    ("Ledger has either rooms (for example, Tax) or desks.", "Ledger has rooms (e.g., Tax) or desks."),
    (SLOW, "3 batch jobs share the disk."),
    ("Ledger 保存付款记录；每晚重启。", "Ledger 保存付款记录。"),
]
NOT_SAID = [
    (CALLS, "Ledger calls Vault up to 3 times for each payment."),
    (CALLS, "Ledger calls Vault 30 times for each payment."),
    (CALLS, "Kafka calls Vault up to 30 times for each payment."),
    (CALLS, "Vault calls Ledger up to 30 times for each payment."),
    (CALLS, "Ledger is called by Vault up to 30 times for each payment."),
    (CALLS, "[Ledger](Vault) calls Vault up to 30 times for each payment."),
    (SLOW, SLOW.replace("slow", "fast")),
    (SLOW, "Backups are not slow at night."),
    (LEAVE, "You earn 8 hours in your first 3 years."),
    ("Managers approve contractors' leave.", "Contractors approve managers' leave."),
    ("Ledger is a Vault client.", "Ledger is a Vault."),
    ("Ledger - Long Event Log, a store for payments.", "Ledger is a store for payments developed by Finance."),
    ("Ledger is a service calling Vault.", "Ledger is a Vault."),
    ("Backups of test data are deleted nightly.", "Backups are deleted nightly."),
    ("Ledger calls Till, and Kiosk calls Vault.", "Ledger calls Vault."),
    ("Ledger is a client of Vault, which stores keys.", "Ledger stores keys."),
    ("Ledger is a client of the service that stores keys.", "Ledger stores keys."),
    ("Ledger calls Vault. It stores keys.", "Ledger stores keys."),
    ("It never stores cards.", "Ledger stores cards."),
    ("Ledger may store cards.", "Ledger stores cards."),
    ("Ledger will replace Till.", "Ledger replaces Till."),
    ("Ledger is a former service that stores cards.", "Ledger stores cards."),
    ("Ledger is free if you are staff.", "Ledger is free."),
    ("Ledger is free (staff only).", "Ledger is free."),
    ("For staff, Ledger is free.", "Ledger is free."),
    ("Ledger is free, and fast, but only for staff.", "Ledger is free."),
    ("Ledger needs a key, a token, and a password.", "Ledger needs a key, a token."),
    ("Is Ledger free?", "Is Ledger free."),
    ("Ledger costs $5.", "Ledger costs €5."),
    ("Ledger 不保存卡号。", "Ledger 保存卡号。"),
    (SLOW, "备份在夜间很快。"),
]


@pytest.fixture(scope="module")
def read():
    check = SentenceCheck(Vocabulary())
    return lambda text, *sources: list(check.read(text, sources))


@pytest.mark.parametrize(("source", "sentence"), SAID)
def test_a_sentence_may_be_shortened(read, source, sentence):
    assert [(one.sources, one.problem) for one in read(sentence, Source(source, "Ledger"))] == [((0,), None)]


@pytest.mark.parametrize(("source", "sentence"), NOT_SAID)
def test_no_word_is_added_moved_or_left_out_that_changes_what_is_said(read, source, sentence):
    (checked,) = read(sentence, Source(source, "Ledger"))
    assert checked.problem


def test_each_sentence_cites_just_its_own_sources_and_a_joined_clause_keeps_its_subject(read):
    sources = Source("Till is a shop.", "Till"), Source("It keeps payments.", "Ledger"), Source(CALLS, "Ledger")
    text = f"Ledger keeps payments, and {CALLS.removeprefix('Ledger ')} Till is a shop."
    assert [(one.sources, one.problem) for one in read(text, *sources)] == [((1, 2), None), ((0,), None)]
    assert all(one.problem for one in read("Till is a shop, and keeps payments. It keeps payments.", *sources))


def test_a_sentence_that_fails_names_the_source_that_it_rewords_if_there_is_one(read):
    near, far = read("Backups are fast at night. It runs on Zanzibar.", Source(CALLS), Source(SLOW))
    assert (near.sources, near.problem, far.sources) == ((1,), "“fast” is in no source", ())
