"""Other plain-text formats in, Markdown out: AsciiDoc, reStructuredText, templates, notebooks and OpenAPI."""
