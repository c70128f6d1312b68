"""Every system against every other, corrected as one family, and letters for those that cannot be told apart."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations, combinations_with_replacement
from string import ascii_lowercase

from met._util.parallel import in_parallel
from met.results import Row
from met.statistics.comparisons import Comparisons, Pair
from met.statistics.holm import corrected
from met.statistics.leaderboard import Leaderboard
from met.statistics.paired import tail_bound
from met.statistics.resampling import Floats
from met.statistics.significance import DECIMALS, is_significant


@dataclass(frozen=True)
class AllPairs:
    rows: list[Row] = field(default_factory=list)
    letters: dict[tuple[str, ...], str] = field(default_factory=dict)  # by the family's keys and the system

    def add(self, family: tuple[str, ...], tests: Sequence[tuple[Row, Floats]], scores: Mapping[str, float]) -> None:
        """Each test is a row, and the terms whose sum it tests."""
        raw, bounds = [row["p_raw"] for row, _ in tests], [tail_bound(terms) for _, terms in tests]
        rows = [row | p for (row, _), p in zip(tests, corrected(raw, bounds), strict=True)]
        differing = {frozenset((row["system"], row["against"])) for row in rows if is_significant(row["p"])}
        letters = letters_of(sorted(scores, key=lambda system: -round(scores[system], DECIMALS)), differing)
        self.rows.extend(
            row | {"groups": letters[row["system"]], "against_groups": letters[row["against"]]} for row in rows
        )
        self.letters.update(((*family, system), own) for system, own in letters.items())


def within_collections(compared: Comparisons) -> AllPairs:
    """A family is one collection, model and measure. Each system meets its reference and those before it."""
    found = AllPairs()
    for family, members in compared.families().items():
        scores = {each.system: each.score for each in members if each.score is not None}
        if len(scores) > 1:
            pairs = [Pair(later, earlier) for earlier, later in combinations(members, 2)]
            tests = zip(pairs, in_parallel(compared.compared, pairs), compared.equivalence(pairs), strict=True)
            found.add(
                family, [(row | alike, pair.differences * pair.system.sizes) for pair, row, alike in tests], scores
            )
    return found


def across_collections(board: Leaderboard) -> AllPairs:
    """By mean gain. A family is one model and measure, with the reference and the systems that miss no collection."""
    found = AllPairs()
    for family, rows in board.complete().items():
        pairs = [*combinations(rows, 2), *((row, None) for row in rows)]
        scores = {row["system"]: row["mean_change"] for row in rows} | {rows[0]["against"]: 0}
        found.add(family, list(in_parallel(lambda pair: board.between(*pair), pairs)), scores)
    return found


def letters_of(systems: Sequence[str], differing: set[frozenset[str]]) -> dict[str, str]:
    """Two systems share a letter exactly if they do not differ. They come best first, so the best has `a`.

    Where the alphabet is too short, groups have numbers.
    """
    groups: list[set[str]] = []
    for pair in combinations_with_replacement(systems, 2):
        if frozenset(pair) not in differing and not any(group.issuperset(pair) for group in groups):
            groups.append(set(pair))
            for system in systems:
                if all(frozenset((system, member)) not in differing for member in groups[-1]):
                    groups[-1].add(system)
    has_letters = len(groups) <= len(ascii_lowercase)
    names = ascii_lowercase if has_letters else [str(number) for number in range(1, len(groups) + 1)]
    own = {system: [names[at] for at, group in enumerate(groups) if system in group] for system in systems}
    return {system: ("" if has_letters else ",").join(each) for system, each in own.items()}
