"""Turn reviews into words, and words into numbers."""
