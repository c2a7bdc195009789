"""Uses of names in; entities out, each with a lasting id, a category and the chunks that mention it."""
