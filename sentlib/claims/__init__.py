"""Claims, and the fixed rules that give each a verdict."""
