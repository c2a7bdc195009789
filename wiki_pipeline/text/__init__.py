"""Users' text at its lowest level: bytes in, strings out; the scripts' characters; patterns for paths."""
