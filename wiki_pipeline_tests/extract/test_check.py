import pytest

from wiki_pipeline.extract.check import problem
from wiki_pipeline.records import SectionText, Statement

SECTION = SectionText("`ttl` defaults to 5. It was 9.", ("Relay", "max_size"), "Handbook", "en")


def statement(value="ttl", subject="", span=(0, 20), **qualifiers):
    return Statement("parameter", subject, value, *span, qualifiers)


@pytest.mark.parametrize(
    "claim", [statement(default="5", required="false"), statement("max_size"), statement(subject="relay")]
)
def test_what_the_quote_or_heading_path_says_passes(claim):
    assert problem(claim, SECTION) is None


@pytest.mark.parametrize(
    ("claim", "cause"),
    [
        (statement(default="9"), "default"),
        (statement("lifetime"), "value"),
        (statement(" "), "no value"),
        (statement(subject="Ledger"), "subject"),
        (statement(span=(0, 99)), "span"),
    ],
)
def test_what_they_do_not_say_fails_with_its_cause(claim, cause):
    assert cause in problem(claim, SECTION)
