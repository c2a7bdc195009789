"""A question in; out comes a reply from claims, edges and headings, if they suffice."""
