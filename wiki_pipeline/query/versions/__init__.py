"""Kept versions in; out come their list, and what differs between two."""
