"""The SQL models that make the published tables, the marts and the checks."""
