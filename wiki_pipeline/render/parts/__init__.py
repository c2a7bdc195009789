"""A page's inputs in; out come its parts, as cited Markdown."""
