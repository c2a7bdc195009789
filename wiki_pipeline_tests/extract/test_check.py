import pytest

from wiki_pipeline.extract.check import problem
from wiki_pipeline.records import SectionText, Statement

SECTION = SectionText("`ttl` defaults to 5. It was 9.", ("Relay", "max_size"), "Handbook", "en")


def statement(value="ttl", subject="", span=(0, 20), **qualifiers):
    return Statement("parameter", subject, value, *span, qualifiers)


@pytest.mark.parametrize(
    "claim",
    [
        statement(default="5", required="false"),
        statement("max_size"),
        statement(subject="relay"),
        statement(subject="handbook"),
        statement(span=(0, len(SECTION.text)), covers="true", modality="text"),
        Statement("passage", "", "", 0, 20, {}),
    ],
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
        (statement("max_size", span=(3, 3)), "span"),
        (statement("max_size", span=(5, 6)), "blank"),
        (Statement("retention", "", "ttl", 0, 20, {"required": "false"}), "required"),
    ],
)
def test_what_they_do_not_say_fails_with_its_cause(claim, cause):
    assert cause in problem(claim, SECTION)


def test_a_document_with_no_title_names_no_subject():
    assert "subject" in problem(statement(subject="Handbook"), SectionText(SECTION.text, (), None, "en"))
