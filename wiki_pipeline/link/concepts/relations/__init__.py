"""The relations that running prose states between concepts."""
