"""A PDF in, Markdown out: letters make lines, and lines make paragraphs and tables."""
