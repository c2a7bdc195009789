"""Concepts: the names that the corpus as a whole treats as things, and what its sentences say of them."""
