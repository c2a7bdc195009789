"""Claims about a warehouse in; out come its assets, their annotations, their graph and their drift."""
