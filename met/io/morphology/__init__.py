"""Files of words and their analyses."""
