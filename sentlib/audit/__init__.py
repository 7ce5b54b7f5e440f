"""Check a paper's arithmetic. This needs no training, and errs on the side of not accusing."""
