"""Who may read what."""

from typing import Annotated, Literal, get_args

from wiki_pipeline.settings.section import Section, doc

#: The order matters: each level is stricter than the one before.
Visibility = Literal["public", "internal", "restricted", "confidential"]
WIDEST_FIRST: tuple[str, ...] = get_args(Visibility)


class AccessRule(Section, frozen=True):
    paths: Annotated[
        str | tuple[str, ...],
        doc("Patterns as in `.gitignore`. A document must pass every rule that matches."),
    ]
    visibility: Annotated[Visibility, doc("Who may read the documents that match.")]
    principals: Annotated[tuple[str, ...], doc("The readers of restricted and confidential documents.")] = ()
    source: Annotated[str | None, doc("Apply the rule to this source alone.")] = None


class PagesSettings(Section, frozen=True):
    audience: Annotated[Literal["public", "internal", "everything"], doc("Whose view of the wiki `pages/` holds.")] = (
        "internal"
    )
    principals: Annotated[tuple[str, ...], doc("Widen `pages/` to what these principals may read.")] = ()
