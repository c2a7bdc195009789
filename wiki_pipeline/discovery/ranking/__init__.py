"""A question and a reader's assets in; ranked assets out."""
