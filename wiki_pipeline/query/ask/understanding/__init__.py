"""A question's text in; out come the entities and cues in it, and other ways to put it."""
