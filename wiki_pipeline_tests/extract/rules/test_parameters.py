import pytest

from wiki_pipeline.extract.rules import RuleExtractor
from wiki_pipeline.vocabulary import Vocabulary


def defaults(claims, text):
    return {claim.value: claim.default for claim in claims(f"# relay\n\n{text}\n", "parameter")}


def table(*lines):
    header, *rows = (f"| {line} |" for line in lines)
    return "\n".join([header, "|---" * (header.count("|") - 1) + "|", *rows])


def test_a_table_row_keeps_every_cell_and_is_its_own_quote(claims):
    row = "`retries` | integer | No | `3` | 0 to 9 | How often to try. | 2.1"
    text = table("Name | Type | Required | Default | Valid values | Description | Since", row)
    (claim,) = claims(f"# relay\n\n## Attributes\n\n{text}\n", "parameter")
    assert (claim.subject, claim.value, claim.quote) == ("relay", "retries", f"| {row} |")
    assert claim.qualifiers == {
        "type": "integer",
        "required": "false",
        "default": "3",
        "range": "0 to 9",
        "effect": "How often to try.",
        "column:Since": "2.1",
        "covers": "true",
    }


@pytest.mark.parametrize(
    "text",
    [
        table("Key | Description | Default", "retries | How often. | 3"),
        table("**Option** | Default value", "`retries` | `3`"),
        table("参数名 | 说明 | 默认值", "retries | 次数 | 3"),
        table("Knob | Default", "`retries` | 3 (per host)"),
        table("Setting | Description", "retries | How often. Defaults to 3."),
        "## Parameters\n\n" + table("Name | Description | Value", "`retries` | How often. | `3`"),
        "- `retries` (integer, default: 3): how often.",
        "- `retries` {number} How often. **Default:** `3`.",
        "* **retries**: true/false, Default: 3 - how often",
        "- `retries` - How often. (Default: `3`)",
        "- `retries`\n  - Type: integer\n  - Default: `3`",
        "- `retries`：重试次数，默认为 3。",
        "`retries`\n: How often. The default is 3.",
        '<ParamField path="retries" type="int" default="3">\n  How often.\n</ParamField>',
        "`retries`\n\n> How often.\n>\n> Default: 3.\n>\n> Required: No.",
        "## `retries`\n\n* Default: 3\n* Type: Number\n\nHow often.",
        "## retries\n\nHow often.\n\n**Default**: `3`",
        "## Options\n\n### [net] retries\n\n(integer, default 3) How often.",
        "## `retries`\n\n" + table("Type | Integer", "Default | 3") + "\n\nHow often.",
        "```yaml\nretries: 5  # How often (default: 3)\n```",
        "## Configuration\n\n```toml\n[relay]\n  ## How often to try.\n  # retries = 3\n```",
        "The default configuration is:\n\n```ini\nretries = 3\n```",
        "## Configuration\n\n```yaml\n# How often.\n[ retries: <int> | default = 3 ]\n```",
        "`retries` defaults to 3.",
        "The retries setting defaults to `3`, which is plenty.",
        "The default value of `retries` is 3.",
        "By default, `retries` is set to 3.",
        "Set `retries` to try more often. It defaults to 3.",
        "The `retries` option says how often to try, and defaults to 3.",
        "Raise `retries` (default: 3) on a slow link.",
        "`retries` 的默认值为 3。",
    ],
)
def test_a_default_is_found_however_a_manual_words_it(claims, text):
    assert defaults(claims, text) == {"retries": "3"}


@pytest.mark.parametrize(
    "text",
    [
        table("Name | Role", "Platform | On call"),
        table("Option | Pros | Cons", "Rewrite | Clean | Slow"),
        table("Code | Description", "404 | Not found"),
        "## Configuration\n\n" + table("Name | Description", "ca.crt | The root.", "ca.key | Its key."),
        "## Metrics\n\n" + table("Name | Type | Description", "relay_total | counter | Requests."),
        "## Log format\n\n" + table("Field | Description", "client_ip | The caller."),
        "The response has these headers:\n\n- `X-Left`: what remains\n- `X-Reset`: when it resets",
        "## Options\n\nThe mode is one of:\n\n- `fast`: skips checks\n- `safe`: runs them",
        "## Options\n\n- `fast` (default): skips checks\n- `safe`: runs them",
        "## Example\n\n```yaml\nretries: 5\nhost: db.local\n```",
        "```bash\ncurl -X POST \\\n  --data  x \\\n  --header  y\n```",
        "`retries` does not default to 3.",
        "If nothing is set, the default is used.",
    ],
)
def test_what_only_looks_like_parameters_gives_none(claims, text):
    assert defaults(claims, text) == {}


def test_an_example_value_in_a_file_is_no_default(claims):
    text = "## Configuration\n\n```ini\n# Where to send.\nhost = db\n# The key.\n# key = /etc/key.pem\n```"
    assert defaults(claims, text) == {"host": None, "key": None}


def test_help_output_gives_long_names_types_and_wrapped_defaults(claims):
    text = """```
Usage: relay [OPTIONS]

  -e, --env TEXT    Where to deploy.
                    [default: staging]
  --port=9090       Where to listen.
  -wait duration
        How long to wait (default 5s)
  --dry-run         Change nothing.
```"""
    assert defaults(claims, text) == {"--env": "staging", "--port": "9090", "-wait": "5s", "--dry-run": None}


def test_one_name_in_two_places_has_two_scopes_that_a_translation_shares(claims):
    def scopes(first, second, header):
        rows = table(header, "timeout | 3")
        text = f"# relay\n\n## {first}\n\n{rows}\n\nAnd:\n\n{rows}\n\n## {second}\n\n{rows}\n"
        return [claim.scope for claim in claims(text, "parameter")]

    english = scopes("Attributes", "Plugin Metadata", "Name | Default")
    assert english == scopes("属性", "插件元数据", "名称 | 默认值") == [None, "#2", "metadata"]


def test_a_nested_option_is_scoped_by_its_parent(claims):
    text = "# relay\n\n## Options\n\n- `tls` (object): Privacy.\n  - `verify` (default: true): Check."
    assert [(claim.value, claim.scope) for claim in claims(text, "parameter")] == [
        ("tls", None),
        ("verify", "tls"),
    ]


def test_a_user_can_add_a_header_wording(claims, tmp_path):
    (tmp_path / "parameters.toml").write_text('[columns]\nparameter = ["Réglage"]\ndefault = ["Défaut"]\n', "utf-8")
    found = claims(table("Réglage | Défaut", "essais | 3"), "parameter", RuleExtractor(Vocabulary(tmp_path)))
    assert [(claim.value, claim.default) for claim in found] == [("essais", "3")]


def test_a_later_default_in_a_sentence_is_not_the_first_name_s(claims):
    text = "The request timeout defaults to 30, while polling usually defaults to 5."
    assert defaults(claims, text) == {"request timeout": "30"}


@pytest.mark.parametrize(
    "text",
    [
        "**log_file**\nDefault: /var/log/relay.log\nWhere it logs.",
        "<details><summary><code>log_file</code></summary>\n\nDefault: `/var/log/relay.log`\n\n</details>",
    ],
)
def test_a_default_ends_with_its_line_and_is_found_in_a_folded_box(claims, text):
    assert defaults(claims, text) == {"log_file": "/var/log/relay.log"}
