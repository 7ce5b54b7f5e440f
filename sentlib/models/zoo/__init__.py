"""One short module for each paper's architectures, and one for the classical models."""
