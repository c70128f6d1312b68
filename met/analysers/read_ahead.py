"""Running systems in turn, with the next file read while the caller scores the present one."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from met.analysers.systems import System
from met.analyses import Analyses, Lexicon


def analyses_of(systems: Sequence[System], lexicon: Lexicon) -> Iterator[Analyses]:
    """Each system's analyses, in order. Only files are read ahead: programs and users' code stay on this thread."""
    with ThreadPoolExecutor(1) as reader:
        ahead: Future[Analyses] | None = None
        for system, following in zip(systems, [*systems[1:], None], strict=True):
            # Nothing is read while users' code runs, since that may change the working folder.
            analyses = ahead.result() if ahead else system.analyse(lexicon)
            ahead = reader.submit(following.analyse, lexicon) if following and following.source else None
            yield analyses
