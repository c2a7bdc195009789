"""Web pages and EPUB in, Markdown out."""
