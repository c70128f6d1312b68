"""What a rerun need not repeat. Records lie in the cache, so losing them costs time and changes no result."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from met._util.cache import cached, look_up
from met._util.output import OutputFolder

Value = TypeVar("Value", bound=BaseModel)
_KIND, _VALUE, _FILES = "campaigns", "value.json", "files.json"


@dataclass(frozen=True)
class Record:
    """One piece of finished work. It holds while `inputs` are the same and the files that it wrote are untouched."""

    out: Path
    name: tuple[str, ...]
    inputs: object = None

    def recall(self, model: type[Value]) -> tuple[Value, list[str]] | None:
        """The value and the names of the files."""
        folder = look_up(_KIND, [self.out, self.name], self.inputs)
        if folder is None:
            return None
        try:
            files, value = json.loads((folder / _FILES).read_bytes()), (folder / _VALUE).read_bytes()
            unchanged = OutputFolder(self.out).digests(files) == files
            return (model.model_validate_json(value), list(files)) if unchanged else None
        except (FileNotFoundError, ValueError):  # cleared meanwhile, or damaged
            return None

    def remember(self, value: BaseModel, files: Sequence[str] = ()) -> None:
        def build(folder: Path) -> None:
            (folder / _VALUE).write_text(value.model_dump_json(), encoding="utf-8")
            (folder / _FILES).write_text(json.dumps(OutputFolder(self.out).digests(files)), encoding="utf-8")

        cached(
            _KIND, [self.out, self.name], build, label=f"finished work for {self.out}", state=self.inputs, renew=True
        )
