"""Comparisons of systems with a reference, and the tables that follow from them."""
