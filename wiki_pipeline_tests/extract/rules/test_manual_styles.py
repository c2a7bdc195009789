"""The ways in which manuals of different projects lay out a parameter and its default."""

import pytest


def defaults(claims, text):
    return {claim.value: claim.default for claim in claims(f"# relay\n\n{text}\n", "parameter")}


def table(*lines):
    header, *rows = (f"| {line} |" for line in lines)
    return "\n".join([header, "|---" * (header.count("|") - 1) + "|", *rows])


@pytest.mark.parametrize(
    "text",
    [
        "### limits\n\n```yaml\n[retries: <int> | default = 3]\n```",
        "```yaml\n[ retries: <int>, ... | default = 3 ] # per host\n```",
        "## Settings\n\n```yaml\n# How often.\n# @default -- 3\nretries: 5\n```",
        "## Options\n\n```js\n{\n  // How often (default: 3)\n  retries: 5,\n}\n```",
        "- `retries` `(int: 3)` - How often.",
        "- `retries` <code>([Count][]: 3)</code> - How often.",
        "- `retries`: **3**: How often.",
        "- [retries] {Number} how often, default is 3",
        "- `retries`: How often. If not set, 3 is used.",
        "- `retries`: How often. The default count is 3.",
        "Defaults:\n\n- `retries`: `3` times, or none",
        "- retries：重试次数，不填则为 3。",
        '### `retries` <span class="mark">New in 5.0</span>\n\n+ 重试次数。\n+ 默认值：3',
        "### `retries` [anchor]\n\n* Value type is number\n* Default value is `3`",
        "### retries\n\nHow often. The default is 3.",
        "### `retries`\n\n_Optional, Default=3_\n\nHow often.",
        "### retries\n\n```\nSyntax: retries number;\nDefault: retries 3;\n```\n\nHow often.",
        "### retries\n\n" + table("type | default | version", "integer | 3 | 0.14"),
        "### retries\n\nHow often.\n\n" + table("Type: | int", "Default: | 3"),
        "### `retries`\n\n**Type:** `int` · **Default:** `3`\n\nHow often.",
        "### `retries`\n\n**Default**\n\n`3`\n\nHow often.",
        "### Retry count (`retries`)\n\nHow often. Default: 3",
        "### 2.1 retries\n\nHow often. Default: 3",
        "### retries = 3\n\nHow often.",
        "**retries** _int_\n\nHow often. Default 3.",
        "The count (`retries`) is 3 by default.",
        "可以通过 `retries` 修改次数，默认是 3。",
        "次数 `retries` 默认 3。",
        table("Key | Default", 'retries | <pre lang="json">3</pre>'),
        table("名字 | retries", "描述 | 次数", "默认值 | 3"),
        table("Setting key | Built-in default", "retries | 3"),
        table("Configuration name | Type / Default", "retries | int / 3"),
        table("Parameter | Choices/Defaults", "**retries** integer | Default: 3"),
        table("Field | Description", "`retries`<br>*int* | How often. Default: 3"),
        table("Key | Default", "<h5>retries</h5> | 3"),
    ],
)
def test_a_name_and_its_default_are_found_in_each_layout(claims, text):
    assert defaults(claims, text) == {"retries": "3"}


@pytest.mark.parametrize(
    "text",
    [
        "```\nUsage: relay\n  -r, --retries <N>\n          How often\n\n          [default: 3]\n```",
        "```\nUsage: relay\n    --retries=3:\n\tHow often.\n```",
        "```\nusage: relay\n  --retries '3'\n    How often\n```",
        "**--retries**=3\n   How often.",
        "* `--retries=3`: How often.",
        table("Short | Long | Default", "-r | --retries | 3"),
        '<table><tr><td colspan="2">--retries int&nbsp;&nbsp;Default: 3</td></tr>\n'
        "<tr><td></td><td><p>How often.</p></td></tr></table>",
    ],
)
def test_a_flag_and_its_default_are_found_in_each_layout(claims, text):
    assert defaults(claims, text) == {"--retries": "3"}


@pytest.mark.parametrize(
    "text",
    [
        "- `path` `(string: <required>)` - Where.",
        "## [server]\n\n### path\n\nWhere to write.",
        "## RouterOptions\n\n### `path`\n\nWhere to write.",
        "## Factory\n\n### `path`\n\nSpecifies where to write.",
        "## Options\n\n- `path`: Where, if `to_file` is `true` (default).",
    ],
)
def test_a_parameter_without_a_default_is_given_none(claims, text):
    assert defaults(claims, text) == {"path": None}


def test_an_escaped_name_is_spelled_as_its_anchor_spells_it(claims):
    text = table("Name | Default", '<a name="input_max_wait"></a> [max\\_wait](#input\\_max\\_wait) | `3`')
    assert defaults(claims, text) == {"max_wait": "3"}


def test_the_keys_under_a_bare_key_are_its_parameters(claims):
    text = "# relay\n\n## Settings\n\n- **tls**:\n  - **verify**: Whether to check.\n  - **cafile**: The root."
    found = [(claim.value, claim.scope) for claim in claims(text, "parameter")]
    assert found == [("tls", None), ("verify", "tls"), ("cafile", "tls")]


@pytest.mark.parametrize(
    "text",
    [
        "## Settings\n\n" + table("Name | Path | Description", "GET | /a | Lists.", "PUT | /a | Sets."),
        "## Labels\n\n" + table("Name | Description", "route_id | Defaults to `none`."),
        "## Configuration\n\nYour previous configuration:\n\n```yaml\nport: 80\n```",
        "It will return:\n\n- res {Object} the reply\n  - status {Number} its code",
        "## Properties\n\n- Property: access is denied. It is `off` by default.",
        "## How do I set a password?\n\nEdit the config:\n\n```yaml\nuser: a  # The user\npass: b  # Its key\n```",
    ],
)
def test_methods_labels_results_and_the_examples_in_answers_are_no_parameters(claims, text):
    assert defaults(claims, text) == {}


@pytest.mark.parametrize("heading", ["Plugin Attributes", "插件属性"])
def test_a_plugins_own_attributes_have_no_scope(claims, heading):
    text = f"# relay\n\n## {heading}\n\n" + table("Name | Required | Default", "retries | 可选的 | 3")
    assert [(claim.scope, claim.required) for claim in claims(text, "parameter")] == [(None, "false")]


@pytest.mark.parametrize(
    "entry",
    [
        "- _{name}_: How often ({value} by default).",
        "- **{name} (default: {value})**: How often.",
        "- **{name} count**: How often. Default: {value}",
        "- `{name}: number = {value}` - How often.",
        "- <code>{name}</code> How often. Default is <code>{value}</code>.",
        "- [{name}](#options): How often. Default is {value}",
        "- {name} integer\n\n  How often. Defaults to {value}.",
        "{name} <count>\n  How often. The default value is {value}.",
        "{name}\n\nHow often. Default - `{value}`",
        "**{name}:** How often. It defaults to {value}.",
        "### {name} Directive\n\n| | |\n|---|---|\n| Default: | `{name} {value}` |",
        "### {name} *optional*\n\n*Default: {value}*\n\nHow often.",
        "### {name}\n\nHow often. This option defaults to:\n\n```\n{value}\n```",
    ],
)
def test_a_run_of_entries_is_read_whatever_their_markup(claims, entry):
    expected = {"retries": "3", "max_wait": "4", "poolSize": "5", "tls.port": "6"}
    text = "\n\n".join(entry.format(name=name, value=value) for name, value in expected.items())
    assert defaults(claims, text) == expected


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("If not specified, this attribute is set to 3.", "3"),
        ("If not specified, the default value of `3` will be used.", "3"),
        ("The default `retries` is 3. It may be 9.", "3"),
        ("The default is typically three tries (`3`).", "3"),
        ("The value is 3 if not set.", "3"),
        ("The default unit is `s`. The default is 3.", "3"),
        ("It was 9 once.\n\n  - `3` (default): thrice\n  - `0`: never", "3"),
        ("Defaults to the value of `attempts`.", None),
        ("Sets the default value of `attempts`.", None),
        ("By default `attempts` is ignored.", None),
        ("Defaults to 3 here. Defaults to 9 elsewhere.", None),
    ],
)
def test_the_default_is_the_value_that_its_cue_points_to(claims, words, expected):
    assert defaults(claims, f"## Options\n\n- `retries`: How often. {words}") == {"retries": expected}


@pytest.mark.parametrize(
    "text",
    [
        "## Options\n\n- [dex](https://example.org) - has no site\n- [hook](https://example.org) - is old",
        "## Settings\n\n" + "".join(f"- {name}-relay lost its `scheme` field\n" for name in "abcd"),
        "Set the filter:\n\n- `Condition` = `Contains`\n- `Kind` = `String`",
        "The default priority of mail-relay is 100.",
        "## Settings\n\n### Event: `'close'`\n\nSent last.",
    ],
)
def test_links_sentences_and_steps_that_open_with_a_name_are_no_parameters(claims, text):
    assert defaults(claims, text) == {}


def test_a_struck_name_or_default_no_longer_stands(claims):
    rows = "`wait` | ~~5~~ `7`", "~~`old_wait`~~ | 3", "`tries` | <del>2</del>", "`mark` | `~~`"
    assert defaults(claims, table("Name | Default", *rows)) == {"wait": "7", "tries": None, "mark": "~~"}
