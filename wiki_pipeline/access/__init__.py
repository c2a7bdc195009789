"""Access control, in one place: every surface reads a wiki through `open_view`."""

from wiki_pipeline.access.views import open_view

__all__ = ["open_view"]
