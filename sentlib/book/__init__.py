"""Execute notebooks, and assemble what they found into the book."""
