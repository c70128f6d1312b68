"""Time and peak memory of `met score` as collections grow.

python benchmarks/scaling.py COLLECTION...      synthetic ones, each with docs/ and perfect.tsv
"""

import sys
import tempfile
from pathlib import Path

from timing import MET, print_header, print_row, time_process

print_header("GB of text", "Cold, seconds", "Seconds per GB", "Cold, peak GB", "Warm, seconds", "Warm, peak GB")
for collection in map(Path, sys.argv[1:]):
    size = sum(file.stat().st_size for file in (collection / "docs").iterdir()) / 1e9
    with tempfile.TemporaryDirectory(dir=collection.parent) as cache:
        cold, warm = (time_process([*MET, "score", collection, collection / "perfect.tsv"], Path(cache)) for _ in "12")
    print_row(size, cold.seconds, cold.seconds / size, cold.peak_gb, warm.seconds, warm.peak_gb)
