"""A question in; out comes a reply that counts, adds up or filters a document's table."""
