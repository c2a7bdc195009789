"""Questions with known answers in; out come the wiki's scores on them."""
