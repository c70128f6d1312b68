"""Real Lucene, run in Java processes beside met's own."""
