"""Linked claims in; out come the sets of them that cannot all be true."""
