"""Word, PowerPoint, OpenDocument and RTF files in, Markdown out."""
