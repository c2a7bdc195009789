"""One module for each format. Its `read(data, limits)` gives a document whose text is Markdown."""
