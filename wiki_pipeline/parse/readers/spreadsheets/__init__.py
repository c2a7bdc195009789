"""Workbooks and delimited files in, Markdown tables out."""
