"""Which column, or JSON key, plays a role such as the text or the grade.

One rule serves every reader. A heading proves a column's role, unless another column could play it too and holds
something else. Then met asks, and the user names the columns.
"""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

from met.diagnostics import diagnose
from met.errors import MetError, quote, unknown
from met.io.source import Source

# Each column's role, in the order of a file without a header, and the headings that mean it, the likeliest first.
type Headings = Mapping[str, Collection[str]]
type Named = Mapping[str, Sequence[str]]  # the headings or numbers that the user gave to some roles
type Cells = Sequence[str]

ROWS_SAMPLED = 500


def heading_key(heading: str) -> str:
    """A heading without case, spaces or punctuation: `Query-ID` gives `queryid`."""
    return re.sub(r"[\W_]+", "", heading.lower())


def meanings(headings: Headings) -> dict[str, str]:
    """The role that each heading's key means, the likeliest heading of a role first."""
    return {
        heading_key(alias): role
        for role, aliases in headings.items()
        for alias in (aliases if role in aliases else (role, *aliases))
    }


def named_columns(source: Source, headings: Headings) -> dict[str, Sequence[str]]:
    """A role may go by any of its headings, as `id` does for `docno`."""
    meaning = meanings(headings)
    named: dict[str, Sequence[str]] = {}
    for role, names in source.columns:
        if heading_key(role) not in meaning:
            raise unknown(f"role of a column of {source}", role, headings)
        named[meaning[heading_key(role)]] = names
    return named


def how_to_name(part: str | None, role: str, names: Sequence[object]) -> str:
    """What a user would type to give these columns the role. Frames, which are no part, have no such option."""
    if part is None:
        return f"pass only the column that is meant, under the name {role!r}"
    if part == "systems":
        return f"write the system as 'FILE({role}=[{', '.join(map(_in_a_spec, names))}])'"
    option = f"{part}.{role}={','.join(map(str, names))}"
    return f"add --column {option if re.fullmatch('[A-Za-z0-9_.,=-]+', option) else repr(option)}"


def _in_a_spec(name: object) -> str:
    return str(name) if str(name).isalnum() else f'"{name}"'


@dataclass(frozen=True)
class Columns:
    """A sample of a table's or of records' columns, as equally many cells. A missing cell is empty."""

    file: object
    line: int
    part: str | None
    read: Mapping[str, tuple[str, Cells]]  # by role: the heading and the cells
    unread: Mapping[str, Cells]  # by heading
    named: Collection[str] = ()  # the roles that the user has settled

    def cells(self, role: str) -> Cells:
        return self.read[role][1] if role in self.read else ()

    def settle(
        self, role: str, synonyms: Collection[str], could_be: Callable[[Cells], bool] | None = None, stand_in: str = ""
    ) -> None:
        """Ask, if an unread column could play the role too: by its heading, or because `could_be` says so.

        `stand_in` is another role, whose column serves where this one has none.
        """
        keys, own = set(map(heading_key, (role, *synonyms))), self.cells(role) or [""] * ROWS_SAMPLED
        rivals = {
            heading: cells
            for heading, cells in self.unread.items()
            if any(cell and cell != other for cell, other in zip(cells, own, strict=False))
            and (heading_key(heading) in keys or (could_be and could_be(cells)))
        }
        if rivals and role not in self.named:
            candidates = dict(self.read[each] for each in (role, stand_in) if each in self.read) | rivals
            shown = [
                f"{quote(heading)} ({quote(next(filter(None, cells), ''))})" for heading, cells in candidates.items()
            ]
            remedy = how_to_name(self.part, role, ["NAME"]) + (". Commas join several names" if self.part else "")
            raise MetError.at(self.file, self.line, f"the {role} could be {' or '.join(shown)}. To say which, {remedy}")

    def diagnose_unread(self, role: str, worth_saying: Callable[[Cells], bool], roles: Sequence[str] = ()) -> None:
        """Point out unread columns that the user might expect in the role. Naming it replaces all of `roles`."""
        headings = [heading for heading, cells in self.unread.items() if worth_saying(cells)]
        if headings and role not in self.named:
            read = [self.read[each][0] for each in roles or [role] if each in self.read]
            diagnose("unread-columns", file=self.file, part=self.part, role=role, read=read, examples=headings)


def word_count(cells: Cells) -> int:
    return sum(len(cell.split()) for cell in cells)


def is_prose(cells: Cells) -> bool:
    """Whether the cells hold words with spaces between, unlike numbers, dates, codes and addresses."""
    return any(re.search(r"[^\W\d]\W*\s\W*[^\W\d]", cell) for cell in cells)


def has_letters(cells: Cells) -> bool:
    return any(map(str.isalpha, "".join(cells)))


def are_numbers(cells: Cells) -> bool:
    return all(re.fullmatch(r"[-+]?[\d.,]*", cell) for cell in cells)
