import re
import runpy
from pathlib import Path

import click
import pytest

from wiki_pipeline.cli import wiki
from wiki_pipeline.settings import load_settings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    return [(page.name, block) for page in PAGES for block in pattern.findall(page.read_text())]


def test_the_reference_pages_are_current():
    for name, text in runpy.run_path(ROOT / "docs" / "reference.py")["pages"]().items():
        assert (ROOT / "docs" / name).read_text() == text, "Run `uv run python docs/reference.py`."


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_documented_commands_and_options_exist():
    lines = [line for _, block in blocks("sh") for line in block.replace("\\\n", " ").splitlines()]
    commands = [found[1] for line in lines if (found := re.match(r"(?:uv run )?wiki ([^#|>]*)", line))]
    assert commands
    for line in commands:
        command, words = wiki, re.sub(r'"[^"]*"', "", line).split()
        while isinstance(command, click.Group) and words and not words[0].startswith("-"):
            command = command.commands[words.pop(0)]
        known = {flag for option in command.params for flag in (*option.opts, *option.secondary_opts)}
        assert {word for word in words if word.startswith("--")} <= known | {"--help"}, line


def test_documented_settings_are_valid(tmp_path):
    settings = [block for _, block in blocks("toml") if not re.match(r"#.*vocabulary/", block)]
    assert settings
    for block in settings:
        (tmp_path / "wiki.toml").write_text(block)
        load_settings(tmp_path / "wiki.toml")


def test_the_sql_recipes_find_rows_in_the_sample(sample):
    recipes = [block for name, block in blocks("sql") if name == "sql.md" and "{{" not in block]
    assert [recipe for recipe in recipes if not sample.wiki().sql(recipe)] == []
    assert recipes
