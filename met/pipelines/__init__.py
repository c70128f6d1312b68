"""met as PyTerrier transformers. None of this needs Java."""
