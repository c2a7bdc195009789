"""Contradictions in prose: two current documents give another value for the same thing."""
