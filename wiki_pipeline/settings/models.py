"""Chat models and what they may cost."""

from typing import Annotated

from wiki_pipeline.settings.section import Section, doc


class ModelSettings(Section):
    base_url: Annotated[str, doc("An OpenAI-compatible endpoint.")]
    name: Annotated[str, doc("The model's name at that endpoint.")]
    trusted: Annotated[bool, doc("Whether confidential text may be sent to it.")] = False


class ModelsSettings(Section):
    extract: ModelSettings | None = None
    compile: ModelSettings | None = None


class Budget(Section):
    max_tokens: Annotated[int, doc("A hard cap on input and output for one build.", ge=0)] | None = None
