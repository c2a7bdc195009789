"""Links and stated edges in; out come their targets, the edges that follow, and communities."""
