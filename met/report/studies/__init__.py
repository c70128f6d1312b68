"""The tables of the four studies."""
