"""Builds real homes for tests."""

import json
from pathlib import Path

from click.testing import CliRunner

from wiki_pipeline import Wiki
from wiki_pipeline.compiler import corpus, publishing
from wiki_pipeline.compiler.driver import run_build
from wiki_pipeline.compiler.extraction import extract_files
from wiki_pipeline.compiler.parsing import parse_files
from wiki_pipeline.home import Home

SAMPLE = Path(__file__).parents[1] / "data" / "sources"
NO_VECTORS = '[embedding]\nname = "none"\n'
NO_READER = '[reader]\nname = "none"\n'
#: Limits of `store.keyed.sharing` under which even a tiny wiki gives work to others.
SHARE_EVERY_STEP = {"_TRIED": 2, "_SECONDS_WORTH_SHARING": 0, "_SLOW_KEY_SECONDS": 0}


def call_the_assets_functions(build, plan):
    """What the six assets do, without the second or two that Dagster's bookkeeping adds to each build."""
    list(parse_files(build, plan.to_parse))
    list(extract_files(build, plan.to_extract))
    corpus.cluster_entities(build)
    corpus.relate_entities(build)
    corpus.render_pages(build)
    publishing.index_and_publish(build)


class Project:
    """A source folder and a home."""

    def __init__(self, folder, files=None, settings="", source=None):
        self.source, self.home = Path(source or folder / "source"), folder / "home"
        self.home.mkdir(parents=True, exist_ok=True)
        self.configure(settings)
        self.write(files or {})

    def configure(self, settings):
        """No model is downloaded unless the settings have its table."""
        off = (table for table in (NO_VECTORS, NO_READER) if table.partition("\n")[0] not in settings)
        (self.home / "wiki.toml").write_text("\n".join([settings, *off]))

    def write(self, files):
        """Maps each path to its text or bytes, or to None to delete it."""
        for name, content in files.items():
            path = self.source / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content.encode() if isinstance(content, str) else content)

    def build(self, files=None, *, dagster=False, **options):
        self.write(files or {})
        source = None if Home(self.home).settings.sources else str(self.source)
        if dagster:
            return self.wiki().build(source, **options)
        return run_build(Home(self.home), call_the_assets_functions, source, **options)

    def wiki(self, **options):
        return Wiki(self.home, **options)

    def column(self, query):
        return [next(iter(row.values())) for row in self.wiki().sql(query)]

    def run(self, *arguments):
        """A `wiki` command in this process. A WikiError is raised."""
        from wiki_pipeline.cli import wiki

        return CliRunner().invoke(wiki, ["--home", str(self.home), *arguments], catch_exceptions=False)

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json").stdout)
