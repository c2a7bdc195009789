"""An open question in; out comes a reply quoted, or written, from the passages that were read."""
