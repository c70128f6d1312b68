"""A file of analyses as an analyser."""

from met.analysers.matching import match_submission
from met.analyses import Analyser, Analyses, Lexicon
from met.formats.source import Source
from met.formats.submission import parse_analyses, read_submission


def from_file(source: Source) -> Analyser:
    def analyse(lexicon: Lexicon) -> Analyses:
        entries = match_submission(read_submission(source), lexicon, source)
        return parse_analyses(entries, source).select("id", "word", "morphemes")

    return analyse
