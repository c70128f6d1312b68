"""The files of a test collection."""
