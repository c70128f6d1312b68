"""Which view of the report holds which rows, figures and notes. A table is placed by its data, not by its name."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal
from urllib.parse import quote

from met.report.excerpts import MOST_ROWS, Excerpt
from met.report.messages import sentences
from met.report.tables import Output, Table
from met.report.wording import collection_name
from met.results import Row

if TYPE_CHECKING:
    from met.report.charts import Figure

_MOST_ROWS_UNFOLDED = 40


@dataclass(frozen=True)
class Link:
    text: str
    target: str  # the id of an element


@dataclass(frozen=True, eq=False)
class Section:
    """What one view shows of one table."""

    excerpt: Excerpt
    places: Sequence[int]  # of its rows
    figures: Sequence[Figure] = ()
    links: Sequence[Link] = ()  # to the views that hold the rows instead
    is_repeat: bool = False  # another view has these rows too
    is_folded: bool = False

    @property
    def table(self) -> Table:
        return self.excerpt.table

    @property
    def rows(self) -> list[Row]:
        return [self.table.rows[place] for place in self.places]

    @property
    def is_whole(self) -> bool:
        return len(self.places) == len(self.table.rows) and not self.is_repeat


@dataclass
class View:
    kind: Literal["overview", "collection", "system", "more"]
    title: str
    name: str | None = None  # of its collection or system
    language: str | None = None
    findings: list[str] = field(default_factory=list)
    failures: list[Row] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    explained: list[Link] = field(default_factory=list)  # to the explanations that systems' views hold
    notes: list[str] = field(default_factory=list)

    @property
    def id(self) -> str:
        return self.kind if self.name is None else f"{self.kind}/{_quoted(self.name)}"

    def id_of(self, *names: str | None) -> str:
        """For something in this view."""
        return "/".join([self.id, *(_quoted(name or "") for name in names)])

    def is_subject_of(self, finding: str) -> bool:
        """A finding on a collection starts with its name or its language."""
        names = filter(None, (self.title, self.name, self.language))
        return any(finding.startswith((f"{name}: ", f"{name}, ")) for name in names)

    def add(self, section: Section) -> None:
        if section.places or section.figures or section.links or section.is_whole:
            self.sections.append(section)


class Views:
    """Several collections have a view each. So have several systems, if there is more than a row to show."""

    def __init__(self, output: Output, excerpts: Sequence[Excerpt], drawn: Mapping[str, Sequence[Figure]]) -> None:
        tables = [each.table for each in excerpts]
        failures = [row for table in output.tables if table.name == "failures" for row in table.rows]
        subjects = [*_subjects(tables), *failures]
        self.overview = View("overview", output.title, failures=failures)
        self.collections = _collection_views(subjects)
        has_more = self.collections or any(_is_by_system(table) or "system" in table.about for table in tables)
        self.systems = _system_views(subjects) if has_more else {}
        self.more = View("more", "More tables and notes") if self.collections else self.overview

        opening = [table for table in tables if table.opens_report]
        opening = opening or [table for table in tables if not table.on_request and not table.about][:1]
        for excerpt in excerpts:
            table, figures = excerpt.table, drawn.get(excerpt.table.name, ())
            if table.about:
                self._place_whole(excerpt, figures)
            else:
                self._share_out(excerpt, figures, opens=any(table is each for each in opening))
        for finding in (finding for table in tables for finding in table.findings):
            own = [view for view in self.collections.values() if view.is_subject_of(finding)]
            (own[0] if len(own) == 1 else self.overview).findings.append(finding)
        self._place_notes(output)
        for view in self:
            view.sections = _arranged(view.sections)

    def __iter__(self) -> Iterator[View]:
        yield from (self.overview, *self.collections.values(), *self.systems.values())
        if self.has_more:
            yield self.more

    @property
    def has_more(self) -> bool:
        return self.more is not self.overview and bool(self.more.sections or self.more.notes)

    def _place_whole(self, excerpt: Excerpt, figures: Sequence[Figure]) -> None:
        table = excerpt.table
        of_collection = self.collections.get(table.about.get("collection", ""), self.overview)
        home = self.systems.get(table.about.get("system", ""), of_collection)
        is_first = all(each.table.about != table.about for each in home.sections)
        if is_first and home is not of_collection and "collection" in table.about:
            of_collection.explained.append(Link(home.title, home.id_of(table.name)))
        home.add(Section(excerpt, range(len(table.rows)), figures))

    def _share_out(self, excerpt: Excerpt, figures: Sequence[Figure], opens: bool) -> None:
        """Systems' rows go to their collections. Any other table stays whole, and a short one is also repeated."""
        table = excerpt.table
        by_collection = _places(table, self.collections, ["collection"])
        by_system = _places(table, self.systems, ["system", "against"] if _is_pairwise(table) else ["system"])
        goes_to_systems = bool(by_system) and _is_by_system(table)
        goes_to_collections = bool(by_collection) and "system" in table.rows[0] and not opens
        homes = by_system if goes_to_systems else by_collection if goes_to_collections else {}
        gone = {place for places in homes.values() for place in places}
        whose = [_collection_of(figure, table) for figure in figures]

        def links(places: Sequence[int]) -> list[Link]:
            names = {table.rows[place]["system"] for place in places} if goes_to_systems else set()
            return [Link(name, view.id_of(table.name)) for name, view in self.systems.items() if name in names]

        for name, places in by_collection.items():
            own = [figure for figure, of in zip(figures, whose, strict=True) if of == name]
            shown = [] if goes_to_systems else places
            self.collections[name].add(Section(excerpt, shown, own, links(places), is_repeat=not gone))
        if goes_to_systems or len(table.rows) <= MOST_ROWS:
            for name, places in by_system.items():
                self.systems[name].add(Section(excerpt, places, is_repeat=not goes_to_systems))
        left = [place for place in range(len(table.rows)) if place not in gone]
        shared = [figure for figure, of in zip(figures, whose, strict=True) if of not in by_collection]
        onward = [] if by_collection else links(sorted(gone))
        (self.overview if opens else self.more).add(Section(excerpt, left, shared, onward))

    def _place_notes(self, output: Output) -> None:
        """A system or collection repeats the failures and notes that name it."""
        for view in (*self.collections.values(), *self.systems.values()):
            view.failures = [row for row in self.overview.failures if row[view.kind] == view.name]
            own = [each for each in output.diagnostics if getattr(each, view.kind) == view.name]
            view.notes = list(sentences(own, [row for section in view.sections for row in section.rows]))
        placed = {note for view in self for each in view.sections if each.is_whole for note in each.table.notes}
        self.more.notes = [output.advised(note) for note in (*output.notes, *output.footnotes) if note not in placed]


def _subjects(tables: Sequence[Table]) -> Iterator[Row]:
    """The rows of scores, and what whole tables are about."""
    for table in tables:
        if table.scope is not None and not _is_pairwise(table):
            yield from (row for row in table.rows if not row.get("floor"))
        yield table.about


def _collection_views(subjects: Sequence[Row]) -> dict[str, View]:
    views: dict[str, View] = {}
    for row in subjects:
        if (name := row.get("collection")) and name not in views:
            views[name] = View("collection", collection_name({"language": None} | row), name, row.get("language"))
    return views if len(views) > 1 else {}


def _system_views(subjects: Sequence[Row]) -> dict[str, View]:
    views = {name: View("system", name, name) for row in subjects if (name := row.get("system"))}
    return views if len(views) > 1 else {}


def _is_by_system(table: Table) -> bool:
    """Such as gain by topic, which is read one system at a time."""
    return bool(table.excerpt_by and table.rows) and "system" in table.rows[0]


def _is_pairwise(table: Table) -> bool:
    """Whether systems are set against each other, and not against one reference."""
    pairs = {(row.get("collection"), row["against"]) for row in table.rows if row.get("against")}
    return len(pairs) > len({collection for collection, _ in pairs})


def _places(table: Table, views: Mapping[str, View], keys: Sequence[str]) -> dict[str, list[int]]:
    """The rows that name each view under one of the keys."""
    found: dict[str, list[int]] = {}
    for place, row in enumerate(table.rows):
        for name in dict.fromkeys(row[key] for key in keys if row.get(key) in views):
            found.setdefault(name, []).append(place)
    return found


def _collection_of(figure: Figure, table: Table) -> str | None:
    """A panel may name it by its language."""
    drawn = (row for row in table.rows if all(row.get(key) == value for key, value in figure.about.items()))
    names = {row.get("collection") for row in drawn}
    return names.pop() if len(names) == 1 else None


def _arranged(sections: Sequence[Section]) -> list[Section]:
    """A view's own table leads, and minor tables are folded. Explanations come last, each folded but for its topics."""
    explanations = [each for each in sections if {"collection", "system"} <= each.table.about.keys()]
    if len(explanations) == len(sections):
        explanations = []
    others = [replace(each, is_folded=_is_minor(each)) for each in sections if each not in explanations]
    others.sort(key=lambda each: (each.is_folded and not each.figures, not each.table.about))
    firsts = {tuple(each.table.about.values()): each for each in reversed(explanations)}.values()
    return [
        *(replace(each, is_folded=False) for each in others[:1]),
        *others[1:],
        *(replace(each, is_folded=each not in firsts) for each in explanations),
    ]


def _is_minor(section: Section) -> bool:
    table = section.table
    is_central = table.opens_report or _is_by_system(table) or table.about.keys() == {"system"}
    return (table.on_request and not is_central) or len(section.places) > _MOST_ROWS_UNFOLDED


def _quoted(name: str) -> str:
    return quote(name, safe=":", errors="backslashreplace")
