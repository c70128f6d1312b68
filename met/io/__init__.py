"""Bytes, archives and the one table reader, with the file formats of retrieval and of morphology."""
