"""What bears on how a result should be read, as data. `met.report.notes` has the words for each code.

Computation calls `diagnose`. Whoever runs it gathers the diagnostics with `collecting`, and says what they are about.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from itertools import islice
from numbers import Integral, Real
from typing import Any, Literal

_MOST_EXAMPLES = 11  # one more than any message shows

_collected: ContextVar[list[Diagnostic] | None] = ContextVar("collected", default=None)


class MetWarning(UserWarning):
    """A diagnostic, as it reaches a caller in Python."""


@dataclass(frozen=True)
class Diagnostic:
    """The fields after `facts` tie it to rows of scores. One that is None holds for any row."""

    code: str
    facts: Mapping[str, Any] = field(default_factory=dict)  # JSON values
    collection: str | None = None
    system: str | None = None
    scoring: Literal["retrieval", "gold"] | None = None
    model: str | None = None
    measure: str | None = None
    metric: str | None = None
    level: str | None = None

    def about(self, **scope: Any) -> Diagnostic:
        """Tied further. What it is tied to already stays."""
        return replace(self, **{key: value for key, value in scope.items() if getattr(self, key) is None})

    def bears_on(self, row: Mapping[str, Any]) -> bool:
        if self.scoring not in (None, "gold" if "metric" in row else "retrieval"):
            return False
        keys = ("collection", "system", "model", "measure", "metric", "level")
        return all(getattr(self, key) in (None, row.get(key)) for key in keys)


def diagnose(code: str, /, **facts: object) -> None:
    """Of the fact `examples`, only the first few are kept."""
    if isinstance(examples := facts.get("examples"), Iterable):
        facts["examples"] = list(islice(examples, _MOST_EXAMPLES))
    pass_on([Diagnostic(code, {name: _plain(value) for name, value in facts.items()})])


def pass_on(diagnostics: Iterable[Diagnostic]) -> None:
    """Hand diagnostics that were gathered elsewhere to whoever collects here."""
    if (collected := _collected.get()) is not None:
        collected += [each for each in diagnostics if each not in collected]


@contextmanager
def collecting() -> Iterator[list[Diagnostic]]:
    """Within the block, diagnostics go to this list and no further."""
    collected: list[Diagnostic] = []
    token = _collected.set(collected)
    try:
        yield collected
    finally:
        _collected.reset(token)


@contextmanager
def about(**scope: str | None) -> Iterator[None]:
    """Tie the block's diagnostics to a collection, a system, a model and so on."""
    collected: list[Diagnostic] = []
    try:
        with collecting() as collected:
            yield
    finally:
        pass_on(each.about(**scope) for each in collected)


def _plain(value: object) -> Any:
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, Integral):
        return int(value)
    return float(value) if isinstance(value, Real) else str(value)
