"""The Terrier engine: a real index, searched by real Terrier through PyTerrier."""
