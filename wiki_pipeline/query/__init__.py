"""Reading a published version: search and answers."""
