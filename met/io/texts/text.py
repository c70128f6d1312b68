"""What every reader of a source gives."""

from collections.abc import Callable
from typing import NamedTuple

type Wanted = Callable[[str], bool]  # asked once about each id, so that a reader can skip the work of parsing


class Text(NamedTuple):
    docno: str
    titles: list[str]  # or keywords: each is a topic that seeks this text
    text: str
