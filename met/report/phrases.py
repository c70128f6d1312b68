"""Templates whose words agree with their counts, and lists in prose."""

from collections.abc import Callable, Sequence
from string import Formatter
from typing import Any

from met.errors import examples, quote


class _Templates(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if format_spec.startswith("first"):
            return examples(value, int(format_spec.removeprefix("first")))
        if format_spec.startswith("#") or "/" in format_spec:
            one, _, several = format_spec.partition("/")
            return (one if value == 1 else several or f"{one}s").replace("#", f"{value:,}")
        styles: dict[str, Callable[[Any], str]] = {
            "quoted": quote,
            "listed": listed,
            "either": " or ".join,
            "paths": _paths,
        }
        return styles[format_spec](value) if format_spec in styles else format(value, format_spec)


def _paths(paths: Sequence[str]) -> str:
    return ", ".join(paths[:10]) + (", …" if paths[10:] else "")


def listed(names: Sequence[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]


def counted(number: int, noun: str) -> str:
    return _Templates().format_field(number, f"# {noun}")


def worded(template: str, /, **facts: object) -> str:
    """Fills in a template, in which a fact's format may be:

    `# topic`, `# entry/# entries` or `is/are`, to agree with a count; `quoted`, to shorten and quote; `first3`, for
    three examples; `listed` or `either`, for all.
    """
    return _Templates().format(template, **facts)
