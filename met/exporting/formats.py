"""The formats that a system is exported in, and writing their files."""

import keyword
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from met._util.output import OutputFolder
from met.errors import MetError, one_of, quote
from met.exporting.engines import opensearch_files, solr_files
from met.exporting.export import Export
from met.exporting.python_module import python_files


@dataclass(frozen=True)
class Format:
    suffix: str  # of its main file
    files: Callable[[Export], dict[str, str]]  # their texts by name, the main one first
    lists: str | None = None  # a pattern for its other files, as FOLDER/FILE; {} stands for the export's name
    has_nfc: bool = False


_OPENSEARCH = Format(".json", opensearch_files, r"analysis/{}\.txt")
FORMATS = {
    "opensearch": _OPENSEARCH,
    "elasticsearch": _OPENSEARCH,
    "solr": Format(".xml", solr_files, r"{}/\w+\.txt"),
    "python": Format(".py", python_files, has_nfc=True),
}


class Destination:
    """Making one claims its files, so that nothing is refused after the work. An earlier export's lists go."""

    def __init__(self, to: str, out: str, name: str) -> None:
        self.to, self._folder = one_of("format to export", to, FORMATS), OutputFolder(out)
        self.format = FORMATS[self.to]
        if not re.fullmatch(r"[a-z][a-z0-9_]{0,59}", name):
            raise MetError(f"--name is a short word of a-z, digits and _, such as help_fi, not {quote(name)}")
        if self.to == "python" and (keyword.iskeyword(name) or name in sys.stdlib_module_names):
            raise MetError(f"Python has its own use for {quote(name)}. Give another --name")
        self._folder.claim(name + self.format.suffix)
        if self.format.lists:
            lists = self.format.lists.format(name)
            subfolder, pattern = lists.split("/")
            self._folder.claim_matching(subfolder, pattern)
            self._folder.discard(*(file for file in self._folder.written(subfolder) if re.fullmatch(lists, file)))

    def write(self, export: Export) -> dict[Path, int]:
        """The files, with their sizes in bytes."""
        contents = {name: text.encode() for name, text in self.format.files(export).items()}
        return {self._folder.write(name, content): len(content) for name, content in contents.items()}
