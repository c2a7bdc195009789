"""Words in; out comes Markdown that is escaped, linked and cited."""
