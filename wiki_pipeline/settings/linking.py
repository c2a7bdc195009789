"""Which names are kept apart, which addresses are the wiki's own, and how many pairs are looked at."""

from typing import Annotated

from wiki_pipeline.settings.section import Section, doc


class LinkingSettings(Section, frozen=True):
    separate_sources: Annotated[bool, doc("Never merge names across sources.")] = False
    separate_folders: Annotated[
        tuple[str, ...], doc("Folders whose names merge only inside them, such as `products/*`.")
    ] = ()
    separate_names: Annotated[
        tuple[str, ...], doc("Names that mean a different thing in each document that has them as a subject.")
    ] = ()
    site_urls: Annotated[
        tuple[str, ...],
        doc("Where the documents are published, such as `https://docs.example.org`. Links there stay in the wiki."),
    ] = ()
    max_judged_pairs: Annotated[
        int, doc("The likeliest pairs that `models.compile` judges. The rest wait in review.", ge=0)
    ] = 500
