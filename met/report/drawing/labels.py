"""Fitting names into a figure: wrapping them, shortening them, and placing them beside points."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from met.report.drawing.fonts import text_width
from met.report.fitting import syllables

type Point = tuple[float, float]

_MOST_LINES = 3
_DOT = 6  # the room of a marker, from its centre
_BESIDE, _LEADERS = 8, (18, 28, 40, 54, 70, 90, 115, 145)  # how far from its point a label may be
_DIRECTIONS = sorted(range(0, 360, 15), key=lambda angle: abs(90 - angle % 180), reverse=True)  # level ones first


def wrapped(text: str, room: float) -> list[str]:
    """Broken after spaces and punctuation, or else between syllables."""
    lines = [""]
    for word in re.split(r"(?<=[ ,:/|_(-])(?! )", text):
        for piece in [word] if text_width(word.rstrip()) <= room else syllables(word):
            if lines[-1] and text_width((lines[-1] + piece).rstrip()) > room:
                lines.append("")
            lines[-1] += piece
    return [line.strip() for line in lines]


def shortened(names: Sequence[str], room: float) -> list[str]:
    """Long names lose their middle, unless that would make two alike."""
    short = {name: _without_middle(name, room) for name in names}
    uses = Counter(short.values())
    return [short[name] if uses[short[name]] == 1 else name for name in names]


def fitted(names: Sequence[str], room: float) -> list[list[str]]:
    """The lines of each name."""
    return [wrapped(name, room) for name in shortened(names, _MOST_LINES * room)]


def widest(lines: Sequence[str]) -> float:
    return max(map(text_width, lines))


def _without_middle(name: str, room: float) -> str:
    if text_width(name) <= room:
        return name
    pieces, kept = syllables(name), 1
    while text_width("".join([*pieces[: kept + 1], "…", *pieces[-kept - 1 :]])) <= room:
        kept += 1
    return "".join([*pieces[:kept], "…", *pieces[-kept:]])


@dataclass(frozen=True)
class Box:
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, point: Point, reach: float) -> Box:
        return cls(point[0] - reach, point[1] - reach, point[0] + reach, point[1] + reach)

    @property
    def centre(self) -> Point:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def meets(self, other: Box) -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.top < other.bottom and other.top < self.bottom

    def holds(self, other: Box) -> bool:
        across = self.left <= other.left and other.right <= self.right
        return across and self.top <= other.top and other.bottom <= self.bottom


@dataclass(frozen=True)
class Placed:
    box: Box
    leader: Point | None  # where the line from its point ends, if it needs one


def placed(points: Sequence[Point], sizes: Sequence[Point], frame: Box, avoid: Sequence[Box]) -> list[Placed | None]:
    """A label for each point, or None if there is no room. If near labels wall a crowd in, it gets far ones."""
    best: list[Placed | None] = [None] * len(points)
    for start in range(0, len(_LEADERS), 2):
        found = _placed(points, sizes, frame, avoid, _LEADERS[start:] + _LEADERS[:start])
        best = max(best, found, key=lambda labels: -labels.count(None))
        if all(best):
            break
    return best


def _placed(
    points: Sequence[Point], sizes: Sequence[Point], frame: Box, avoid: Sequence[Box], leaders: Sequence[int]
) -> list[Placed | None]:
    """Each in turn takes the first place that is free of markers, labels and leaders."""
    dots = [Box.around(point, _DOT) for point in points]
    neighbours = [sum(math.dist(point, other) < 3 * _DOT for other in points) - 1 for point in points]
    found: list[Placed | None] = [None] * len(points)
    labels: list[Box] = []
    taken = [*dots, *avoid]
    for at in sorted(range(len(points)), key=lambda at: -neighbours[at]):
        others = [dot for dot in dots if not dot.meets(dots[at])]  # a leader cannot miss those that touch its own
        distances = leaders if neighbours[at] else (_BESIDE, *_LEADERS)  # in a crowd, a leader shows whose it is
        touching = [point for point, dot in zip(points, dots, strict=True) if dot.meets(dots[at])]
        places = _places(points[at], sizes[at], distances)
        for label in sorted(places, key=lambda label: _misleads(label, points[at], touching)):
            if not frame.holds(label.box) or any(map(label.box.meets, taken)):
                continue
            trail = _trail(points[at], label.leader) if label.leader else []
            if not any(step.meets(box) for step in trail for box in (*labels, *others)):
                found[at] = label
                labels.append(label.box)
                taken += [label.box, *trail]
                break
    return found


def _places(point: Point, size: Point, distances: Sequence[int]) -> Iterator[Placed]:
    width, height = size
    for distance in distances:
        for angle in _DIRECTIONS:
            across, down = round(math.cos(math.radians(angle)), 6), round(math.sin(math.radians(angle)), 6)
            x, y = point[0] + distance * across, point[1] + distance * down
            if across:
                left, top = x if across > 0 else x - width, y - height / 2
            else:
                left, top = x - width / 2, y if down > 0 else y - height
            yield Placed(Box(left, top, left + width, top + height), None if distance == _BESIDE else (x, y))


def _misleads(label: Placed, own: Point, touching: Sequence[Point]) -> bool:
    """Whether its leader seems to come from another marker."""
    end = label.leader
    return end is not None and any(math.dist(end, other) < math.dist(end, own) - 2 for other in touching)


def _trail(start: Point, end: Point) -> list[Box]:
    """Small boxes along a line."""
    steps = math.ceil(math.dist(start, end) / 4)
    shares = (step / steps for step in range(1, steps))
    return [Box.around((start[0] + t * (end[0] - start[0]), start[1] + t * (end[1] - start[1])), 1) for t in shares]
