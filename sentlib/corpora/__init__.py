"""Read corpora of reviews."""
