"""Time `met morph --metric analyses` on synthetic SMOR output, beside the same counts from plain Python sets.

python benchmarks/analysis_sets.py [ANALYSES]
"""

import json
import random
import re
import sys
import tempfile
from pathlib import Path

from timing import MET, print_header, print_row, time_call, time_process

CASES, NUMBERS, GENDERS = ("Nom", "Acc", "Dat", "Gen"), ("Sg", "Pl"), ("Masc", "Fem", "Neut")
PER_WORD = 4


def write_outputs(folder: Path, analyses: int) -> tuple[Path, Path]:
    """A gold and a system of that many analyses each, which share about three in four."""
    draw = random.Random(0)
    tags = [f"<+NN><{gender}><{case}><{number}>" for gender in GENDERS for case in CASES for number in NUMBERS]
    paths = folder / "gold.txt", folder / "system.txt"
    with paths[0].open("w") as gold, paths[1].open("w") as system:
        for _ in range(analyses // PER_WORD):
            first, last = ("".join(draw.choices("abdefghiklmnorstuw", k=6)) for _ in range(2))
            stem = f"{first}<NN>{last}" if draw.random() < 0.4 else first + last
            chosen = draw.sample(tags, PER_WORD + 1)
            for file, own in ((gold, chosen[:-1]), (system, chosen[1:])):
                file.write(f"> {first}{last}en\n" + "".join(f"{stem}{each}\n" for each in own))
    return paths


def plain_sets(path: Path) -> set[tuple[str, str, frozenset[str]]]:
    found, word = set(), ""
    for line in path.read_text().splitlines():
        if line.startswith("> "):
            word = line[2:]
        else:
            stem, _, tags = line.lower().partition("<+")
            found.add((word, stem, frozenset(re.findall(r"\w+", tags))))
    return found


def main(analyses: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        gold, system = write_outputs(Path(folder), analyses)
        shared: list[int] = []
        peer = time_call(lambda: shared.append(len(plain_sets(gold) & plain_sets(system))))
        print_header("Analyses on each side", "Options", "met (s)", "Peak GB", "Python sets, TP only (s)", "Ratio")
        for options in ([], ["--mapping", "maxif"]):
            run = time_process([*MET, "morph", gold, system, "--metric", "analyses", "--format", "json", *options])
            if json.loads(run.output)[0]["tp"] != shared[0]:
                raise SystemExit(f"met and the plain sets disagree: {run.output} against {shared[0]}")
            print_row(f"{analyses:,}", " ".join(options) or "none", run.seconds, run.peak_gb, peer, peer / run.seconds)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
