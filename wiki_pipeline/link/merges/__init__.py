"""Entities in; out come the pairs that may be one thing, and a model's verdicts on them."""
