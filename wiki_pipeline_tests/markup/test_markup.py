import pytest
from hypothesis import given
from hypothesis import strategies as st

from wiki_pipeline import markup
from wiki_pipeline_tests.seeded import cases


@pytest.mark.parametrize(
    "source",
    [
        ":::warning\nMind the gap.\n:::",
        "!!! warning\n    Mind the gap.",
        "> [!WARNING]\n> Mind the gap.",
        "{{< hint warning >}}\nMind the gap.\n{{< /hint >}}",
        '{% hint style="warning" %}\nMind the gap.\n{% endhint %}',
        "<Warning>\nMind the gap.\n</Warning>",
        "```{warning}\nMind the gap.\n```",
    ],
)
def test_every_generators_warning_box_reads_alike(source):
    assert markup.clean(source) == "> **Warning**\n>\n> Mind the gap."


def test_comments_imports_and_tags_are_not_content_but_tab_labels_are():
    source = (
        "<!--\n# Licence\n\ntext\n-->\nimport Tabs from '@theme/Tabs';\n\n<Tabs>\n"
        '  <TabItem value="a" label="Linux">\n    Run it with <token>.\n    ```sh\n    ls\n    ```\n'
        "  </TabItem>\n</Tabs>\n"
    )
    assert markup.plain(source) == "Linux\nRun it with <token>.\nls"


def test_a_ragged_table_loses_no_word():
    source = "| a | b |\n|---|---| |\n| x \\| y | `p|q` |\n| 1 |\n| 1 | 2 | 3 |"
    (table,) = markup.blocks(source)
    assert [[cell.text for cell in row] for row in table.rows] == [
        ["x | y", "`p|q`"],
        ["1", ""],
        ["1", "2 | 3"],
    ]


def test_links_resolve_references_and_shortcodes_and_skip_code():
    source = '[a]({{< ref "a.md" >}}), [b][r], `[c](c.md)`\n\n[r]: b.md'
    assert [(link.text, link.target) for link in markup.links(source)] == [("a", "a.md"), ("b", "b.md")]


@cases(300)
@given(st.text("ab1 *_`~[]()<>&#;!|\\-.{}%:/", min_size=1, max_size=14).filter(str.strip))
def test_escaped_text_stays_text_in_a_paragraph_and_in_a_cell(text):
    words = " ".join(text.split())
    assert [block.kind for block in markup.blocks(markup.as_paragraph(markup.escape(text)))] == ["paragraph"]
    (table,) = markup.blocks(markup.table(["h", "i"], [[markup.escape(words), "z"]]))
    assert table.rows[0][1].text == "z"
