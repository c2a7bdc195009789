"""The Dagster code location. It works on the home in $WIKI_HOME, or else data/wiki."""

from wiki_pipeline.defs.location import definitions
from wiki_pipeline.home import Home
from wiki_pipeline.runtime.process import collect_rarely

collect_rarely()
defs = definitions(Home())
