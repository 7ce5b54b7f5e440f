"""Word vectors: read from files, fetched by name, or trained here."""
