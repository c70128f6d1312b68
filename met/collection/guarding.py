"""Keeping a command's outputs from becoming parts of the collection that it reads."""

import re
from os import PathLike

from met.collection.parts import _NAMES, _NEVER_A_PART, DESCRIPTION
from met.formats.source import user_path
from met.output import reads


def guard_collection(collection: object) -> None:
    """Other names in its folder stay free, such as terms.txt."""
    if isinstance(collection, str | PathLike):
        place = user_path(collection)
        reads(place.parent if place.name == DESCRIPTION else place, _names_a_part)


def _names_a_part(name: str) -> bool:
    name = name.lower()
    is_candidate = any(re.fullmatch(pattern, name) for pattern in _NAMES.values())
    return name == DESCRIPTION or (is_candidate and not re.fullmatch(_NEVER_A_PART, name))
