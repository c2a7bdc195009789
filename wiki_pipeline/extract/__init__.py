"""Sections in, claims out: by rules, by a model, and through one check."""
