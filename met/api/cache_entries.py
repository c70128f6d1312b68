"""`met cache`: what the cache holds, and clearing it."""

from met._util import cache
from met._util.progress import note
from met.api.command import Command
from met.errors import one_of
from met.report.tables import Column, Result, Row, Table

_COLUMNS = (
    Column("kind", "Kind"),
    Column("label", "Of"),
    Column("entries", "Entries", "count"),
    Column("size", "Size", "count"),
)


@Command
def cache_entries(*, clear: bool = False, kind: str | None = None) -> Result:
    """List what the cache holds, or all of one kind. With `clear`, remove it and list what was removed."""
    from rich.filesize import decimal

    entries = cache.entries()
    if kind is not None and entries:
        wanted = one_of("kind in the cache", kind, dict.fromkeys(entry.kind for entry in entries))
        entries = [entry for entry in entries if entry.kind == wanted]
    groups: dict[tuple[str, str], list[int]] = {}
    for entry in entries:
        if clear and not cache.remove(entry):
            note(f"{entry.folder} is in use, and is kept")
        else:
            groups.setdefault((entry.kind, entry.label), []).append(entry.size)
    rows: list[Row] = [
        {"kind": name, "label": label, "entries": len(sizes), "bytes": sum(sizes), "size": decimal(sum(sizes))}
        for (name, label), sizes in sorted(groups.items())
    ]
    title = f"{'Removed from the' if clear else 'The'} cache in {cache.cache_root()}"
    return Result([Table("entries", title, _COLUMNS, rows, [f"In all: {decimal(sum(row['bytes'] for row in rows))}."])])
