"""Concepts that a user adds, hides or renames."""

from typing import Annotated

from wiki_pipeline.settings.section import Section, doc


class ConceptSettings(Section, frozen=True):
    add: Annotated[tuple[str, ...], doc("Names that get a page however few documents use them.")] = ()
    hide: Annotated[tuple[str, ...], doc("Names that are no concept. A document about one keeps its page.")] = ()
    rename: Annotated[
        dict[str, str], doc('New titles, as in `{ "K8s" = "Kubernetes" }`. The old name still works.')
    ] = {}
