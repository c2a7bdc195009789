"""Extraction by a chat model. Nothing that it says becomes a claim until the source bears it out."""
