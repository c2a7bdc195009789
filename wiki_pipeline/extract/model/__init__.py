"""Extraction by a chat model. Nothing that it says becomes a claim until the source bears it out."""

#: Raise it when the check changes. Cached replies are then checked again, at no cost.
VERSION = 4
