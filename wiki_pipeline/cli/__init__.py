"""The `wiki` command. Each module in `commands/` adds its own, and imports what is heavy only when run."""

import gc
import importlib
import pkgutil
import sys

from wiki_pipeline.cli import commands
from wiki_pipeline.cli.options import wiki
from wiki_pipeline.errors import WikiError

for _module in pkgutil.iter_modules(commands.__path__):
    importlib.import_module(f"{commands.__name__}.{_module.name}")


def main() -> None:
    # Imports and builds make millions of objects that live on, and collecting among them is wasted time.
    gc.set_threshold(200_000, 20, 50)
    try:
        wiki(prog_name="wiki")
    except (WikiError, OSError) as error:
        from wiki_pipeline.cli.options import show_error

        show_error(str(error), as_json="--json" in sys.argv)
        sys.exit(1)
