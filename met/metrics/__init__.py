"""Scoring against gold analyses, with one file a metric."""
