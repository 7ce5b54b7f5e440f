"""The eleven psychological, linguistic and readability features of a review."""
