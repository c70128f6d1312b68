"""`met.gold`: making gold for full analysers. Each function is the twin of a `met gold` command."""

from met.api.gold.drawing import sample
from met.api.gold.handing_out import hide, split
from met.api.gold.judging import import_review, review
from met.api.gold.lists import merge, silver, stats

__all__ = ["hide", "import_review", "merge", "review", "sample", "silver", "split", "stats"]
