"""The Dagster code location. It works on the home in $WIKI_HOME, or else data/wiki."""

from wiki_pipeline.collector import collect_rarely
from wiki_pipeline.defs.location import definitions
from wiki_pipeline.home import Home

collect_rarely()
defs = definitions(Home())
