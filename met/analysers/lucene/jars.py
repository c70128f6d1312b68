"""Lucene's jars and those that they need: pinned, fetched once into the cache, and checked."""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from met._util.cache import DOWNLOADS, cached
from met._util.digest import file_digest
from met._util.progress import progress
from met.errors import MetError, require

LUCENE_VERSION = "10.5.0"
JARS_VARIABLE = "MET_LUCENE_JARS"

_LUCENE_SHA256 = {
    "core": "ec05ee432860dc6116765fc6bd9ffccf65311cb0430a42a3a90f09fffcd310b1",
    "analysis-common": "922e217fe5cc88305b5a8e057cd80a30b7de96be2ff20dc4327fb524d26e6a25",
    "analysis-icu": "53d7f2e28016022a9bffe6435c716471b902e972551067ca2d761c587892608e",
    "analysis-kuromoji": "1a6f68328268df5d6854921121327edad2227a6b6b78fc40abe54c29c3a5b28c",
    "analysis-morfologik": "7438fa8afd11dc9b606e911ef5a922cf642a3d45e32c5bbd456e54d731810dbe",
    "analysis-nori": "01c3052bd62f7bfaece34aef36af527951fa30e3010c79fd6f61a813ed0277b9",
    "analysis-phonetic": "60cebb0d1f8b3d1e1bf51c4122e683bbc8fc049cc4d69ded56d5a55c4a9bf7b2",
    "analysis-smartcn": "0660dfaf2d8e9966116ab0fc805c409a78cc67ac5515676b8bd1887a2dfbbcc1",
    "analysis-stempel": "f46699a4457e1cec1035737c37be1f061eaf32d96b6679968bbda19d1b12ed2b",
}
# By Maven's GROUP:ARTIFACT:VERSION.
SHA256 = {f"org.apache.lucene:lucene-{name}:{LUCENE_VERSION}": sha for name, sha in _LUCENE_SHA256.items()} | {
    "com.ibm.icu:icu4j:77.1": "b3640b9f416a4411fd33c59abbeea8fd57d024c23e1819bf9673220a97499fe3",
    "commons-codec:commons-codec:1.17.2": "4148332728490cef12b29dac4c385f46982f04285132c6fa51ad7267d7dc7a8b",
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
