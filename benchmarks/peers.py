"""The peers of the retrieval benchmark: the commands that start them, and the check that they did met's job."""

import os
import subprocess
import sys
from pathlib import Path

import ir_measures
from timing import print_header, print_row

from met.analysers.lucene.jars import jar_folder, jars_in

TERRIER = [sys.executable, Path(__file__).with_name("terrier_peer.py")]
_JVM_OPTIONS = [
    "-Xmx3g",  # holds the index buffer, a submission and the files being read
    *("--add-modules=jdk.incubator.vector", "--enable-native-access=ALL-UNNAMED"),  # for Lucene's full speed
    "-XX:+UseParallelGC",
    "-XX:+UseTransparentHugePages",
    "-XX:+IgnoreUnrecognizedVMOptions",  # only Linux knows the option above
]
# Lucene's threads number the documents in another order, which bears on ties at the cut.
MAP_TOLERANCE, LEAST_SHARED = 0.01, 0.9


def build_lucene(folder: Path) -> list[object]:
    """Compiles LucenePeer.java into `folder`, against met's pinned jars. Gives the command that runs it."""
    classes = os.pathsep.join(map(str, [folder, *jars_in(jar_folder())]))
    subprocess.run(["javac", "-cp", classes, "-d", folder, Path(__file__).with_name("LucenePeer.java")], check=True)
    return ["java", *_JVM_OPTIONS, "-cp", classes, "LucenePeer"]


def require_same_job(peer: str, qrels: Path, runs: dict[str, tuple[Path, Path]]) -> None:
    """Compares the peer's run of each system with met's, and exits unless they agree.

    MAP alone would not do: on the synthetic collection, a stemmer's and a segmenter's are nearly equal.
    """
    judgments = list(ir_measures.read_trec_qrels(str(qrels)))
    print_header("System", f"MAP, {peer}", "MAP, met", "Retrieved by both")
    for system, paths in runs.items():
        both = [list(ir_measures.read_trec_run(str(path))) for path in paths]
        peer_map, met_map = (ir_measures.AP.calc_aggregate(judgments, run) for run in both)
        peer_hits, met_hits = ({(hit.query_id, hit.doc_id) for hit in run} for run in both)
        shared = len(peer_hits & met_hits) / max(len(peer_hits), len(met_hits))
        print_row(system, f"{peer_map:.4f}", f"{met_map:.4f}", f"{shared:.1%}")
        if abs(peer_map - met_map) > MAP_TOLERANCE or shared < LEAST_SHARED:
            sys.exit(
                f"{peer} and met did different jobs for {system}: MAP must agree within {MAP_TOLERANCE}, "
                f"and both must retrieve {LEAST_SHARED:.0%} of the documents"
            )
