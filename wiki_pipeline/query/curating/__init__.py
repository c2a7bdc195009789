"""What a person says of the wiki in; out comes a checked decision, a flag or a vote."""
