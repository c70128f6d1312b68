"""Scoring by retrieval: weighting models, engines, measures and explanations."""
