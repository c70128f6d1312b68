"""The sources from which `met collect` makes a collection."""
