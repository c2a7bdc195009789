"""What the stronger model adds to linked tables: summaries, and relations that follow from stated ones."""
