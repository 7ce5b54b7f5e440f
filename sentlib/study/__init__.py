"""What a notebook works with: its parameters, its runs and claims, and the paper's numbers."""
