"""People's decisions in; out come the claims as they leave them, and what is still to decide."""
