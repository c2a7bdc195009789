"""Text cut into windows, and the model that reads them against a question."""
