"""The commands of three studies: `agree`, `tagging` and `entities`."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from met.commands.command import Systems, TableName, command
from met.commands.gold import GoldPaths, Reading, gold_file
from met.errors import MetError, one_of
from met.options import Argument, Encoding, Lang, Level, Many, Mappings, Option, PathName, several

if TYPE_CHECKING:
    import polars as pl

    from met.report.tables import Output

_NAMED_FILE = "PathName | tuple[str, PathName] | list[PathName]"
_NEED_CODES = "codes codes-by-type complexity gap gap-examples faults"


@command(
    tables="agreement matrix uncovered tokenisation coverage card",
    columns="system other mapping agreement shared total forms basis level label warnings",
    examples=[
        "met agree smor.txt dwdsmor.txt --mapping minif --mapping maxif --report agree.html",
        "met agree trunc:4 snowball:tamil --text news=news.txt --text fiction=novel.txt",
        "met agree a.txt b.txt --table card",
    ],
    has_report=True,
)
def agree(
    *systems: Systems,
    text: Annotated[
        Any,
        Option(
            "Words to analyse: text, CoNLL-U or a word list, labelled by genre or variant. Commas give several labels. "
            "Default: the words of the systems that are files.",
            "[LABEL=]FILE",
            accepts="PathName | Sequence[PathName] | Mapping[str, PathName]",
            repeatable=True,
        ),
    ] = None,
    mapping: Mappings = (),
    level: Level = None,
    gold: Annotated[
        Many[PathName], Option("Put precision and recall on the cards. Each gold may be a folder or a pattern.", "FILE")
    ] = (),
    lang: Lang = None,
    reading: Reading,
) -> Output:
    """Compare analysers with each other, with no gold."""
    from met.analysers.systems import Loader
    from met.metrics.analysis_sets import GoldSets, score_analysis_sets
    from met.metrics.full_form import has_tags
    from met.metrics.tag_mapping import load_mappings
    from met.report.studies.agreement import agreement_tables
    from met.report.tables import Output
    from met.studies.agreement import ALL, agreement, profiles
    from met.studies.outputs import run_systems, shared_level

    if not (named := Loader(reading.encoding, lang).systems(systems)):
        raise MetError("give at least one system")
    mappings, texts = load_mappings(mapping), _texts(text, reading.encoding)
    outputs, lexicon = run_systems(named, texts.get(ALL), lang)
    tagged = [system for system, output in zip(named, outputs, strict=True) if has_tags(output.analyses)] or named
    scores = {}
    for path in gold:
        sets = GoldSets.of(gold_file(path, reading), lang)
        analyses = {each.name: each.analyser.analyse_among(sets.lexicon, lexicon) for each in tagged}
        scores[path] = score_analysis_sets(sets, analyses, [level] if level else (), mappings)["scores"]
    level = level or shared_level(outputs)
    rows = agreement(outputs, mappings, level, lang) | profiles(outputs, texts, lexicon)
    return Output(agreement_tables(rows, level, scores), "How the analysers agree")


@command(
    tables="scores errors features confusions uncovered",
    columns="system precision recall f no_tag ambiguous tags_per_ambiguous tags_per_token tagset tokens tags right "
    "set_aside signature gold_tagset warnings",
    examples=[
        "met tagging gold.conllu analyser.cg rules.cg tagger.conllu",
        "met tagging gold.conllu analysed.txt --mapping apertium-ud --features Case,Number",
        "met tagging gold.conllu tagger.conllu --table confusions",
    ],
    has_report=True,
)
def tagging(
    gold: Annotated[
        GoldPaths,
        Argument(
            "The treebank, in CoNLL-U: a file, a folder, an archive or a quoted pattern.",
            "GOLD",
            accepts="PathName | Sequence[PathName]",
        ),
    ],
    *stages: Annotated[
        Any,
        Argument(
            "Each stage's output, in order and perhaps as NAME=FILE: CoNLL-U, or a Constraint Grammar or Apertium "
            "stream.",
            "STAGE",
            accepts=_NAMED_FILE,
        ),
    ],
    mapping: Mappings = (),
    features: Annotated[
        Many[str], Option("The features that are part of a tag: all, none, or a list such as Case,Number.", "LIST")
    ] = ("all",),
    pos: Annotated[str, Option("CoNLL-U's column for the part of speech.", "upos|xpos")] = "upos",
    allow_splits: Annotated[
        bool, Option("Accept a stage that cuts the same text into other tokens, and count those tokens as errors.")
    ] = False,
    encoding: Encoding = None,
) -> Output:
    """Score the stages of a tagger, and find the one that lost each right tag."""
    from met.io.morphology.gold_files import GoldFiles
    from met.metrics.tag_mapping import load_mappings
    from met.report.studies.tagging import tagging_tables
    from met.report.tables import Output
    from met.studies.running_text import named_files
    from met.studies.tagging.scores import study
    from met.studies.tagging.stages import POS_COLUMNS, read_gold, read_stage

    pos, files, mappings = (
        one_of("--pos", pos, POS_COLUMNS),
        named_files(stages, "stage", encoding),
        load_mappings(mapping),
    )
    names = set(re.findall(r"[^,\s]+", ",".join(features).lower()))
    reference = read_gold(GoldFiles.of(gold, encoding).read("conllu")[0], pos)
    outputs = {name: read_stage(source, pos) for name, source in files.items()}
    rows = study(reference, outputs, mappings, None if names == {"all"} else names - {"none"}, allow_splits)
    return Output(tagging_tables(rows), f"Tagging against {' + '.join(Path(each).name for each in several(gold))}")


@command(
    tables=f"scores types levels subsets entities {_NEED_CODES}",
    columns="system precision recall f gold predicted right signature warnings",
    examples=[
        "met entities gold.tsv crf.tsv gazetteer.tsv --level outer",
        "met entities gold.tsv crf.tsv --codes targets.tsv --analyser smor.txt --review codes.tsv",
        "met entities gold.tsv crf.tsv gazetteer.tsv --codes codes.tsv --table gap-examples",
    ],
    has_report=True,
)
def entities(
    gold: Annotated[PathName, Argument("Entity tags in GermEval's or CoNLL's columns.", "GOLD")],
    *predictions: Annotated[
        Any,
        Argument(
            "Each recogniser's tags for the gold's tokens, perhaps as NAME=FILE.", "PREDICTION", accepts=_NAMED_FILE
        ),
    ],
    level: Annotated[str, Option("The levels of nested tags to score.", "outer|inner|both")] = "both",
    scheme: Annotated[str | None, Option("The tag scheme of all files. Default: detected.", "iob2|iob1|iobes")] = None,
    codes: Annotated[
        PathName | None, Option("A table of entity, target, code and fault, or a sheet from --review.", "FILE")
    ] = None,
    analyser: Annotated[
        Any,
        Option(
            "Labelled morphs or an analyser's output, from which to derive the codes that --codes lacks.",
            "SYSTEM",
            accepts="SystemLike",
        ),
    ] = None,
    review: Annotated[
        PathName | None,
        Option("Write a sheet on which to give targets and correct codes. An existing one only grows.", "FILE"),
    ] = None,
    lang: Lang = None,
    encoding: Encoding = None,
    table: TableName = None,
) -> Output:
    """Score entity recognisers, and tell whether they fail where morphology is hard."""
    from met.analysers.systems import Loader
    from met.io.morphology.bio import read_bio
    from met.io.morphology.entity_codes import SHEET
    from met.io.sheets import claim_sheet
    from met.io.source import Source
    from met.report.phrases import counted
    from met.report.studies.entities import entity_tables
    from met.report.tables import Output
    from met.studies.entities.annotations import LEVELS, SCHEMES, gold_entities, predicted_entities
    from met.studies.entities.coding import coded, write_review
    from met.studies.entities.scores import study
    from met.studies.running_text import named_files

    level, scheme = one_of("level", level, (*LEVELS, "both")), scheme and one_of("scheme", scheme, SCHEMES)
    if codes is None and (analyser is not None or table in _NEED_CODES.split()):
        raise MetError(
            "this needs --codes: a table of each entity's target or code. --review FILE writes a sheet to fill in"
        )
    sheet = Source.of(review, "gold", encoding) if review else None
    if sheet:
        claim_sheet(sheet, SHEET)
    files = named_files(predictions, "prediction", encoding)
    reference = gold_entities(read_bio(Source.of(gold, "gold", encoding)), level, scheme)
    predicted = {name: predicted_entities(read_bio(source), reference, scheme) for name, source in files.items()}
    listed, closing = reference.entities, []
    if codes is not None:
        system = None if analyser is None else Loader(encoding).system(analyser)
        listed = coded(listed, Source.of(codes, "gold", encoding), system, lang)
    tables = entity_tables(study(reference, listed, predicted))
    if sheet:
        added = write_review(sheet, listed, reference.file.tokens)
        advice = "Fill in target, code (or ok) and fault, then pass the sheet to --codes"
        closing = [f"{sheet}: {counted(added, 'row')} added. {advice}"]
    return Output(tables, f"Entities against {Path(gold).name}", closing=closing)


def _texts(given: Any, encoding: Any) -> dict[str, pl.DataFrame]:
    """The word counts of all the texts together, and of those under each label."""
    import polars as pl

    from met.io.archives import plain_name
    from met.io.morphology.word_lists import read_word_counts
    from met.io.source import Source
    from met.studies.agreement import ALL

    def with_label(text: Any) -> tuple[str, Any]:
        if isinstance(text, str) and "=" in text and not Path(text).exists():
            return text.partition("=")[::2]
        return plain_name(Path(text)).stem, text

    texts = given if isinstance(given, list | tuple) else [] if given is None else [given]
    labelled = list(given.items() if isinstance(given, Mapping) else map(with_label, texts))
    parts: dict[str, list[pl.DataFrame]] = {}
    for labels, path in labelled:
        counts = read_word_counts(Source.of(path, "words", encoding))
        names = labels.split(",") if len(labelled) > 1 or labels != plain_name(Path(path)).stem else []
        for label in dict.fromkeys([ALL, *filter(None, map(str.strip, names))]):
            parts.setdefault(label, []).append(counts)
    return {label: pl.concat(each).group_by("word", maintain_order=True).sum() for label, each in parts.items()}
