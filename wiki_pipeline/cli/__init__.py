"""The `wiki` command. Each module in `commands/` adds its own, and imports what is heavy only when run."""

import importlib
import pkgutil
import sys

from wiki_pipeline.cli import commands, imports
from wiki_pipeline.cli.options import wiki
from wiki_pipeline.errors import WikiError
from wiki_pipeline.runtime.process import collect_rarely

for _module in pkgutil.iter_modules(commands.__path__):
    importlib.import_module(f"{commands.__name__}.{_module.name}")


def main() -> None:
    collect_rarely()
    imports.spare()
    try:
        wiki(prog_name="wiki")
    except (WikiError, OSError) as error:
        from wiki_pipeline.cli.options import show_error

        show_error(str(error), as_json="--json" in sys.argv)
        sys.exit(1)
