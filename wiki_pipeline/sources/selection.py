"""Which of a source's files its `include` and `exclude` settings let in."""

from wiki_pipeline.settings.sources import SourceSettings
from wiki_pipeline.text.path_patterns import matcher, wary_matcher


class Selection:
    def __init__(self, source: SourceSettings) -> None:
        self._included = matcher(source.include, f"`include` of the source {source.url}") if source.include else None
        self._excluded = (
            wary_matcher(source.exclude, f"`exclude` of the source {source.url}") if source.exclude else None
        )

    def excludes(self, path: str) -> bool:
        return bool(self._excluded and self._excluded(path))

    def admits(self, path: str) -> bool:
        """Whether a document is read. A picture, or a member of an export, need only not be excluded."""
        return (not self._included or self._included(path)) and not self.excludes(path)
