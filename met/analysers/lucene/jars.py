"""Lucene's jars and those that they need: pinned, fetched once into the cache, and checked."""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from met._util.cache import DOWNLOADS, cached
from met._util.digest import file_digest
from met._util.progress import progress
from met.errors import MetError, require

LUCENE_VERSION = "9.12.3"
JARS_VARIABLE = "MET_LUCENE_JARS"

_LUCENE_SHA256 = {
    "core": "b64a3f8098a7572034fb30085cdee01b34ec81fb0e5a31b471536af58dc6c01b",
    "analysis-common": "fa571bd7caf0f0b4faf46a72ca004a7836f348c31d92bd522dddcc3d128d287e",
    "analysis-icu": "5f6d79375e9012b26c6c6c6072618ed99d1027d377acaf9263c6405a1d8e90c0",
    "analysis-kuromoji": "fb4999a9b9eb136e31774013ab24c8a32848bd943d0352aa180425f686963142",
    "analysis-morfologik": "fa6243f702c862a25aadf1ec71349e9543bf3df58e97b0ca96ad099ffcc6b1ea",
    "analysis-nori": "2152bf318181aec5ae16d540d0eba16371a0e641790ded19258d50760be30df4",
    "analysis-phonetic": "b209b8444e4e5351c912e2fc1f4af4a545ce3f6c3cc5d940cf83b85cb131db12",
    "analysis-smartcn": "06db5436be801787738b9735ebe81622e263826a39dedc66402a99a1c33fab36",
    "analysis-stempel": "1a2be4bcf8fd0be505b8fb7ed51613ea2398d46b072e71f00f6ec66c10e5e406",
}
# By Maven's GROUP:ARTIFACT:VERSION.
SHA256 = {f"org.apache.lucene:lucene-{name}:{LUCENE_VERSION}": sha for name, sha in _LUCENE_SHA256.items()} | {
    "com.ibm.icu:icu4j:74.2": "95c055080e14c093ebeeba5b733e1a1be7a4af5854668c774cedf070d4240e43",
    "commons-codec:commons-codec:1.13": "61f7a3079e92b9fdd605238d0295af5fd11ac411a0a0af48deace1f6c5ffa072",
    "org.carrot2:morfologik-fsa:2.1.9": "1bfefce937df14cc94d32a98ce59c33f4d5b6c0eddbb436b6bfe27ff2120a23d",
    "org.carrot2:morfologik-polish:2.1.9": "e503682b3f4e8bb7a5d05820b0e2a4a19d4bad43dae20f64741786658a9cf478",
    "org.carrot2:morfologik-stemming:2.1.9": "6170895b2315b697f4da5630caf57c6c441f1cb419d89d1cb5326b0673293e8a",
    "ua.net.nlp:morfologik-ukrainian-search:4.9.1": "463d9054b8d4cfacb9cd69566395826a6fe32fb6e7da91dbf79d37ddf7d56ba0",
}
_OFFLINE = (
    "Run `python -m met.analysers.lucene` on a machine with a network, copy the jars from the folder `downloads` of "
    f"its cache into one folder here, and set {JARS_VARIABLE} to that folder"
)


def jar_folder() -> Path:
    """The cache's entry that holds all the jars."""
    return cached(DOWNLOADS, SHA256, _gather, label=f"Lucene {LUCENE_VERSION}'s jars")


def jars_in(folder: Path) -> list[Path]:
    return [folder / "{1}-{2}.jar".format(*coordinates.split(":")) for coordinates in SHA256]


def _gather(folder: Path) -> None:
    supplied = os.environ.get(JARS_VARIABLE)
    with TemporaryDirectory(dir=folder) as repository, progress("Fetching Lucene", len(SHA256)) as advance:
        for (coordinates, sha256), jar in zip(SHA256.items(), jars_in(folder), strict=True):
            source = Path(supplied, jar.name) if supplied else _downloaded(coordinates, Path(repository))
            if not source.is_file():
                raise MetError(f"{JARS_VARIABLE} names {supplied}, which lacks {jar.name} ({coordinates}). {_OFFLINE}")
            shutil.copyfile(source, jar)
            if file_digest(jar) != sha256:
                which = source if supplied else f"the download of {jar.name}"
                raise MetError(f"{which} is not the jar that met pins: its SHA-256 should be {sha256}. {_OFFLINE}")
            advance(1)


def _downloaded(coordinates: str, repository: Path) -> Path:
    group, artifact, version = coordinates.split(":")
    maven = require("jgo.maven", "lucene").MavenContext(repo_cache=repository)
    try:
        return Path(maven.project(group, artifact).at_version(version).artifact().resolve())
    except (require("requests", "lucene").RequestException, RuntimeError) as error:
        raise MetError(f"Lucene's jar {coordinates} could not be downloaded ({error}). {_OFFLINE}") from error
