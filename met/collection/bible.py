"""Ready collections: the Indian Revised Version's sections, sought by their headings."""

import http.client
import re
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from met import limits
from met._util.cache import DOWNLOADS, cached
from met._util.progress import progress
from met.collection.known_item import Reader
from met.errors import MetError, one_of, quote
from met.io.archives import BLOCK_BYTES, files_under, members
from met.languages import language_code

GITHUB = "https://github.com"
_PINNED_FILES = re.compile(r"[^/]+/(LICENSE\.md|usfm/[^/]+)")
# Published scores rest on these very documents: a book without headings is one, and `\v 10,11` leaves its ",11".
_VERSE_LIST = re.compile(r"(\\v \d+),")
_ARCHIVE = "source.tar.gz"
_TIMEOUT_SECONDS = 60
_LARGEST_DOWNLOAD = 256 * limits.MEGABYTE


@dataclass(frozen=True)
class Bible:
    language: str  # as the repository's name has it
    commit: str
    digest: str  # of the files inside, since GitHub does not keep an archive's bytes the same
    heading_markers: tuple[str, ...] = ("s",)

    @property
    def repository(self) -> str:
        return f"FreeBiblesIndia/{self.language}_Bible"

    @property
    def attribution(self) -> str:
        return (
            f"# The Indian Revised Version in {self.language}, as a known-item collection\n\n"
            "Text and headings are by the translators of the Indian Revised Version, published by Free Bibles India.\n"
            "Original work available at http://www.freebiblesindia.in\n\n"
            "Licence: CC BY-SA 4.0 (https://creativecommons.org/licenses/by-sa/4.0/), for this adaptation too.\n\n"
            f"Source: {GITHUB}/{self.repository}, commit {self.commit}.\n\n"
            "Changes, made by `met collect`: the verse text is cut into sections, whose headings are the topics.\n"
            "Introductions, psalm titles, footnotes, cross references, verse numbers and markup are removed.\n"
            "Nobody judged relevance: a section counts as relevant to the heading above it.\n"
        )


BIBLES = {
    "bn": Bible(
        "Bengali",
        "f4c4d792daaf4290124ee3f311e6000b46b3729b",
        "f10b6b04fa6ebc0b9ac5f19664cb322fec67db6c66c1c3a4fcd27f5bde28ee9a",
        ("s", "ms"),
    ),
    "gu": Bible(
        "Gujarati",
        "8d5077de5dbe0fbb75ffc3e0aea80f456a7de5a4",
        "f3af0beb6c703a5249ab548f6e2aabdd30d921d1e4f0c5d3b3f7c2a4b8fb5425",
    ),
    "hi": Bible(
        "Hindi",
        "0bc468f34cbfb77fefeb2685616e91fbd7d55101",
        "ebd80db6b0b126e0a22a0bdf3402814071c61a7ace6b8668f607af0da665bcee",
    ),
    "mr": Bible(
        "Marathi",
        "f3381e0c43b3a5b18e5143ea2ed08da796087e86",
        "f46100770c20ef0d28a7417a989bd8a2212470a8ed756bdf58c91c5b5fc0fef0",
    ),
    "or": Bible(
        "Oriya",
        "04d25a192b1bf10ca41747eb979f7f83574cd70a",
        "de62fbafd42f419d39b2ee1ef55a874a3218b4a33e696bc20dbe15e833efa4fa",
    ),
    "ta": Bible(
        "Tamil",
        "c4f4695592040f2dde010a9e1192d36690376342",
        "23b2f83daffd4390d39b66c199e576b82507e107531b90a80d61f287e585fe94",
    ),
}


def find_bible(language: str) -> tuple[str, Bible]:
    """The language's code and its translation."""
    code = one_of("bible", language_code(language), BIBLES)
    return code, BIBLES[code]


def ready_sections(bible: Bible, mirror: str | None = None) -> Reader:
    """Downloaded unless it is in the cache. `mirror` takes the place of GitHub's address."""
    from met.io.texts.usfm import read_sections

    base = (mirror or GITHUB).rstrip("/")
    if not re.match("https?://", base):
        raise MetError(f"--mirror must begin with http:// or https://, not {quote(base)}")
    url = f"{base}/{bible.repository}/archive/{bible.commit}.tar.gz"

    def download(folder: Path) -> None:
        with (folder / _ARCHIVE).open("wb") as file:
            file.writelines(_download(url))
        _checked_files(folder / _ARCHIVE, bible, url)

    folder = cached(DOWNLOADS, url, download, label=url)
    files = _checked_files(folder / _ARCHIVE, bible, url)
    books = [(name, content.decode("utf-8-sig")) for name, content in files.items() if name.endswith(".usfm")]
    sections = [
        section
        for name, book in books
        for section in read_sections(_VERSE_LIST.sub(r"\1 ,", book), name, bible.heading_markers, whole_books=True)
    ]
    return lambda wanted: (section for section in sections if wanted(section.docno))


def pinned_files(archive: Path) -> dict[str, bytes]:
    """The books and the licence, by their paths within the repository, in order."""
    (file,) = files_under(archive)
    found = {}
    for member in members(file):
        pinned = _PINNED_FILES.fullmatch(member.name.removeprefix(f"{archive}/"))
        content = b"".join(member.blocks)  # read in any case, so that it counts towards the limit on expansion
        if pinned:
            found[pinned[1]] = content
    return dict(sorted(found.items()))


def files_digest(files: dict[str, bytes]) -> str:
    """The SHA-256 of what `sha256sum LICENSE.md usfm/*` prints."""
    listing = "".join(f"{sha256(content).hexdigest()}  {name}\n" for name, content in files.items())
    return sha256(listing.encode()).hexdigest()


def _checked_files(archive: Path, bible: Bible, url: str) -> dict[str, bytes]:
    try:
        files = pinned_files(archive)
    except MetError as error:
        raise MetError(str(error).replace(str(archive), url)) from error
    if (found := files_digest(files)) != bible.digest:
        raise MetError(f"{url} does not hold the pinned text: its files' digest is {found}, not {bible.digest}")
    return files


def _download(url: str) -> Iterator[bytes]:
    size = 0
    try:
        with (
            urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as response,
            progress("Downloading", response.length) as advance,
        ):
            while block := response.read1(BLOCK_BYTES):
                yield block
                advance(len(block))
                size += len(block)
                if size > _LARGEST_DOWNLOAD:
                    raise MetError(f"it is over the limit of {limits.megabytes(_LARGEST_DOWNLOAD)}")
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise MetError(f"cannot download {url}: {error}. Check the connection, or name a copy with --mirror") from error
