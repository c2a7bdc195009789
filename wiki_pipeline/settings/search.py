"""The embedding model."""

from typing import Annotated

from wiki_pipeline.settings.section import Section, doc


class EmbeddingSettings(Section):
    name: Annotated[str, doc('A model on Hugging Face, or "none".')] = "Xenova/all-MiniLM-L6-v2"
