"""Scoring against gold analyses: one file per metric or contest."""
