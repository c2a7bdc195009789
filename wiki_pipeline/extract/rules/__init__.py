"""Claims that a document's structure and set phrases give away, with no model."""

from wiki_pipeline.extract.rules.extractor import RuleExtractor

__all__ = ["RuleExtractor"]
