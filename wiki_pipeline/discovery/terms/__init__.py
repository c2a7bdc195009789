"""Identifiers and questions in; out come terms, synonyms, matrices and vectors that can be compared."""
