"""`met.entities`: entity recognisers against gold, and the morphology of what they miss."""

from met.analysers.systems import SystemLike, load_systems
from met.api.command import Command
from met.errors import MetError, one_of
from met.io.morphology.bio import read_bio
from met.io.morphology.entity_codes import SHEET
from met.io.sheets import claim_sheet
from met.io.source import Encodings, PathName, Source
from met.languages import language_code
from met.report.tables import Result
from met.studies.entities.annotations import LEVELS, SCHEMES, gold_entities, predicted_entities
from met.studies.entities.coding import coded, write_review
from met.studies.entities.scores import NEED_CODES, study
from met.studies.running_text import named_files


@Command
def entities(
    gold: PathName,
    *predictions: PathName | tuple[str, PathName] | list[PathName],
    level: str = "both",
    scheme: str | None = None,
    codes: PathName | None = None,
    analyser: "SystemLike | None" = None,
    review: PathName | None = None,
    lang: str | None = None,
    encoding: Encodings = None,
    report: PathName | None = None,
    table: str | None = None,
) -> Result:
    """Score files of entity tags: one row for each prediction.

    A prediction is a path, `NAME=PATH` or `(name, path)`. The keywords are the options of `met entities`.
    """
    level, scheme = one_of("level", level, (*LEVELS, "both")), scheme and one_of("scheme", scheme, SCHEMES)
    if codes is None and (analyser is not None or (table or "").lower() in NEED_CODES):
        raise MetError(
            "this needs --codes: a table of each entity's target or code. --review FILE writes a sheet to fill in"
        )
    sheet = Source.of(review, "gold") if review else None
    if sheet:
        claim_sheet(sheet, SHEET)
    files = named_files(predictions, "prediction", encoding)
    reference = gold_entities(read_bio(Source.of(gold, "gold", encoding)), level, scheme)
    predicted = {name: predicted_entities(read_bio(source), reference, scheme) for name, source in files.items()}
    listed = reference.entities
    if codes is not None:
        language = lang and language_code(lang)
        system = None if analyser is None else load_systems([analyser], encoding, language)[0]
        listed = coded(listed, Source.of(codes, "gold", encoding), system, language)
    result = Result(study(reference, listed, predicted), table)
    if report:
        from met.report.html import write_report

        write_report(result, report, f"Entities against {gold}")
    if sheet:
        write_review(sheet, listed, reference.file.tokens)
    return result
