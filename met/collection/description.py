"""The TOML file that names a collection's parts."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict

from met.collection.parts import is_named_stop_list
from met.io.source import PathName, Source, columns_by_role, user_path
from met.io.toml_file import read_toml
from met.languages import script_names


class Description(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str | None = None
    lang: str | None = None
    scripts: Annotated[str | list[str], AfterValidator(lambda names: list(script_names(names)))] | None = None
    column: Annotated[dict[str, Any], AfterValidator(columns_by_role)] | None = None
    docs: str | None = None
    topics: str | None = None
    qrels: str | None = None
    stopwords: str | None = None
    encoding: str | dict[str, str] | None = None

    def paths(self, base: Path) -> dict[str, PathName]:
        """The parts that are named, relative to `base`."""
        given = {"docs": self.docs, "topics": self.topics, "qrels": self.qrels, "stopwords": self.stopwords}
        return {
            part: path if part == "stopwords" and is_named_stop_list(path) else base / user_path(path)
            for part, path in given.items()
            if path is not None
        }


def read_description(path: Path) -> Description:
    return read_toml(Source(path), Description)
