"""`met gold review` and `import`: a sheet out to a reviewer, and back."""

import polars as pl

from met.analysers.systems import SystemLike, load_systems
from met.api.command import Command
from met.api.gold.common import claim_gold, files_table, language_of, mapping_of, write_gold
from met.errors import MetError
from met.io.morphology.word_lists import read_word_list
from met.io.sheets import claim_sheet, write_sheet
from met.io.source import Encodings, PathName, Source
from met.report.tables import Result
from met.studies.gold import review as reviewing
from met.studies.outputs import run_systems


@Command
def review(
    words: PathName,
    *systems: SystemLike,
    out: PathName,
    stage: int = 1,
    carry: PathName | None = None,
    mapping: PathName | None = None,
    lang: str | None = None,
    encoding: Encodings = None,
) -> Result:
    """Write the systems' analyses of the words as a sheet to judge. `carry` is a sheet to take verdicts from."""
    if stage not in (1, 2):
        raise MetError(f"the stage is 1 or 2, not {stage}")
    if not systems:
        raise MetError("give at least one system whose analyses are to be reviewed")
    sheet = Source.of(out, "gold", encoding)
    claim_sheet(sheet, reviewing.REVIEW)
    language, listed = language_of(lang), read_word_list(Source.of(words, "words", encoding))
    outputs, lexicon = run_systems(load_systems(systems, encoding, language), listed, language)
    rows = reviewing.proposals(lexicon.words, outputs, mapping_of(mapping), stage)
    if carry is not None:
        rows = reviewing.with_verdicts(rows, Source.of(carry, "gold", encoding))
    new = write_sheet(sheet, reviewing.REVIEW, rows)
    unrecognised = rows.filter(pl.col("lemma").is_null() & pl.col("morphemes").is_null()).height
    counts = {"stage": stage, "words": len(lexicon), "unrecognised": unrecognised, "rows": rows.height, "new_rows": new}
    return Result([files_table("Sheet", [{"file": str(out)} | counts])])


@Command
def import_review(sheet: PathName, *, out: PathName | None = None, encoding: Encodings = None) -> Result:
    """Tally a sheet's verdicts, and write the fully judged words as a gold list."""
    claim_gold(out)
    rows = reviewing.read_review(Source.of(sheet, "gold", encoding))
    gold, waiting = reviewing.reviewed_gold(rows)
    notes = [f"{waiting:,} words await a verdict or the second stage, and are not gold yet."] * bool(waiting)
    if out is not None:
        if gold.is_empty():
            raise MetError(f"{sheet} has no word whose analyses all have a verdict, so there is no gold to write")
        write_gold(gold, out)
    return Result([reviewing.tally_table(rows, notes)])
