import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wiki_pipeline import markup
from wiki_pipeline.extract import check
from wiki_pipeline.records import SectionText

BLOCKS = [
    "Relay is a service that calls Ledger (LDG).",
    "These are the options:",
    "- `size` (integer, default: 5): bytes.\n  - `unit` (string): of what.\n- anything else",
    "- `mode`: how.\n\n  ```sh\n  relay --mode x\n  ```",
    "`ttl`\n: Lifetime. Default: 9",
    "| Name | Default | Since |\n|---|---|---|\n| a_b | 1 | v2 |\n| **More** | | |",
    "| Method | Path |\n|---|---|\n| GET | /a |",
    "1. Stop it.\n2. Start it:",
    "3. Check it.\n\n   **Warning:** slowly.",
    "Step 1:",
    "```yaml\n# Size.\nsize: 1 # default 2\n```",
    ":::warning\nCareful.\n:::",
    "Warning:",
    "> **Deprecated:** gone.",
    "**Q: Why?**",
    "**``**",
    "-",
    "![graph](g.png)",
    "注意：不要重启。",
]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.sampled_from(["Relay", "Options", "`size`", "Why?", "Step 2", "Glossary"]),
    st.lists(st.sampled_from(BLOCKS), max_size=6),
)
def test_every_word_is_in_exactly_one_passage_or_covering_claim(extractor, heading, blocks):
    text = "\n\n".join([f"## {heading}", *blocks])
    section = SectionText(text, (markup.inline(heading),), "Relay", "en")
    found = extractor.extract(section)
    assert not any(check.problem(claim, section) for claim in found)
    spans = {(c.char_start, c.char_end) for c in found if c.kind == "passage" or check.COVERS in c.qualifiers}
    headers = [cell for block in markup.walk(markup.blocks(text)) for cell in block.header]
    for word in re.compile(r"[^\W\d]+").finditer(text, len(heading) + 3):
        if not any(cell.start <= word.start() < cell.end for cell in headers):
            assert sum(start <= word.start() < end for start, end in spans) == 1, word


def test_passages_join_prose_and_keep_code_and_tables_apart(claims):
    text = "# A\n\n## Diagnosis\n\nLook.\n\n- here\n\n```sh\nls\n```\n\n| a | b |\n|---|---|\n| 1 | 2 |\n"
    found = [(claim.modality, claim.quote[:13]) for claim in claims(text, "passage")]
    assert found == [("text", "Look.\n\n- here"), ("code", "```sh\nls\n```"), ("table", "| a | b |\n|--")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (":::caution\nIt erases data.\n:::", ["warning"]),
        ("> [!WARNING]\n> It erases data.", ["warning"]),
        ("**Warning:** It erases data.", ["warning"]),
        ("**Note**: Never run it twice.", ["warning"]),
        (":::note\nIt is fast.\n:::", []),
        ("The relay is deprecated.", ["deprecation"]),
        ("该插件已弃用。", ["deprecation"]),
        ("The relay is not deprecated.", []),
    ],
)
def test_warnings_and_deprecations_are_told_from_notes(claims, text, expected):
    assert [claim.kind for claim in claims(text) if claim.kind in ("warning", "deprecation")] == expected


def test_a_question_heading_is_answered_by_its_body(claims):
    found = claims("# FAQ\n\n## Can I deploy today?\n\nYes.\n\nUntil noon.\n\n## What's next?\n\nMore.", "question")
    assert [(claim.value, claim.quote) for claim in found] == [("Can I deploy today?", "Yes.\n\nUntil noon.")]


@pytest.mark.parametrize(
    "text",
    [
        "| Method | Path | Description |\n|---|---|---|\n| GET | `/v1/keys` | Lists keys. |",
        "## GET /v1/keys\n\nLists keys.",
        "- `GET /v1/keys`: Lists keys.",
        "```\nGET /v1/keys  # Lists keys.\n```",
    ],
)
def test_an_endpoint_has_its_method_path_and_effect(claims, text):
    found = [(claim.method, claim.value, claim.effect) for claim in claims(text, "endpoint")]
    assert found == [("GET", "/v1/keys", "Lists keys.")]


def test_links_keep_their_targets_as_written(claims):
    text = "See [Ledger](../ledger.md#api), [here](#top) and [Vault][v].\n\n[v]: vault.md\n"
    assert [claim.value for claim in claims(text, "link")] == ["../ledger.md#api", "vault.md"]


def test_no_break_spaces_cost_no_claim_and_stay_in_its_words(claims):
    text = "# relay\n\nThe relay is a mail service that sends. The relay depends on the Key Vault.\n"
    plain, found = claims(text), claims(text.replace(" ", "\xa0").replace("#\xa0", "# "))
    assert {"category", "relation"} <= {claim.kind for claim in plain}
    assert [(one.kind, one.value.replace("\xa0", " ")) for one in found] == [(one.kind, one.value) for one in plain]
    assert all(claim.value in claim.quote for claim in found if claim.kind != "passage")


def test_a_rule_of_underscores_in_an_option_is_its_text(claims):
    found = claims(f"## Options\n\n- `a_b` {'_' * 20_000}!\n- `c_d` Optional. Waits.\n", "parameter")
    assert [(claim.value, claim.required) for claim in found] == [("a_b", None), ("c_d", "false")]
