"""Ranking of warehouse assets."""

from typing import Annotated, Literal

from wiki_pipeline.settings.section import Section, doc

#: The parts of the method that can be taken out, to see what each is worth.
Part = Literal[
    "scenarios",
    "avoid",
    "entities",
    "graph",
    "idf",
    "vectors",
    "related_words",
    "schema",
    "neighbours",
    "joins",
    "completion",
    "documents",
    "learning",
    "wide_gate",
]


class WrittenWeights(Section, frozen=True):
    """Points for what people wrote. The weights of drafted knowledge are learned from the history."""

    dataset: Annotated[float, doc("A BI data set that fits the question.")] = 1000
    dashboard: Annotated[float, doc("A dashboard that fits the question.")] = 600
    table: Annotated[float, doc("A table. Scores show each kind's points less these.")] = 500
    entity: Annotated[float, doc("A business entity of the question; less for a common one.")] = 8
    name: Annotated[float, doc("The question spells out its id, or has one of its aliases.")] = 6
    use: Annotated[float, doc("A use scenario that the question matches.")] = 6
    use_phrase: Annotated[float, doc("More, when the question has that scenario's whole phrase.")] = 4
    avoid: Annotated[float, doc("A don't-use scenario that the question matches.")] = -8
    hierarchy: Annotated[float, doc("The widest table, for a question about the organisation's hierarchy.")] = 2
    route: Annotated[float, doc("A keyword of the routing table leads to it.")] = 20
    document: Annotated[float, doc("The document that best matches the question names it.")] = 0.5


class DiscoverySettings(Section, frozen=True):
    slice_tokens: Annotated[int, doc("The most tokens in one slice of knowledge.", ge=40)] = 480
    gate_documents: Annotated[int, doc("How many asset pages the graph passes on.", ge=3)] = 15
    candidates: Annotated[int, doc("How many assets words, vectors and past questions add to those.", ge=1)] = 250
    model_drafts: Annotated[int, doc("How many of the most used assets a chat model annotates.", ge=0)] = 50
    model_intent: Annotated[bool, doc("Ask the chat model for the intent when no keyword gives it.")] = True
    without: Annotated[tuple[Part, ...], doc("Parts of the method to leave out.")] = ()
    weights: WrittenWeights = WrittenWeights()
