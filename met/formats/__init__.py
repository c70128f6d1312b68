"""One reader, and perhaps a writer, per file format. Knows nothing of evaluation."""
