"""The TOML file that names a collection's parts."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict

from met.collection.parts import is_named_stop_list
from met.formats.source import PathName, Source, user_path
from met.formats.toml_file import read_toml


class Description(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str | None = None
    lang: str | None = None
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
