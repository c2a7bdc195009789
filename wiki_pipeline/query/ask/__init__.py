"""Cited answers to questions: from the tables where they suffice, and from search where they don't."""

from wiki_pipeline.query.ask.results import Answer, Citation, EntityRef, NearPage
from wiki_pipeline.query.ask.routing import ask, standing_alone

__all__ = ["Answer", "Citation", "EntityRef", "NearPage", "ask", "standing_alone"]
