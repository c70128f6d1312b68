"""Test collections: finding their parts, counting their words once, and the term list."""
