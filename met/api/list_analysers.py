"""`met analysers`: what a spec can name."""

from collections.abc import Sequence
from importlib.util import find_spec

from met.analysers import registry
from met.analysers.builtin.light import suffix_rules
from met.api.command import Command
from met.errors import MetError
from met.languages import language_code, language_name
from met.report.tables import Column, Result, Row, Table

_MOST_SHOWN = 6
_NOTES = (
    "Write parameters as in yass(threshold=1.2), and a chain as 'A >> B'. A file of analyses is a system too.",
    "A program's parameters come first: 'cmd(timeout=60):./stem --fast'.",
)


@Command
def list_analysers(*, lang: str | None = None, table: str | None = None) -> Result:
    """The analysers with their languages and parameters, or those that suit `lang`.

    The table `suffix-lists` says where the light stemmers' lists come from.
    """
    code = language_code(lang) if lang else None
    rows = [
        _row(name, entry)
        for name, entry in (registry.BUILT_IN | registry.plug_ins()).items()
        if code is None or (languages := registry.languages_of(entry)) is None or code in languages
    ]
    columns = [
        Column("spec", "Spec"),
        Column("summary", "What it does"),
        Column("languages_in_brief", "Languages"),
        Column("parameters", "Parameters"),
        Column("needs", "To install"),
    ]
    stands_for = f"baselines stands for {' '.join(registry.baselines(code))}"
    stands_for += f" in {language_name(code)}." if code else ", and the language's own stemmers (see --lang)."
    analysers = Table(
        "analysers", "Analysers", columns[: None if any(r["needs"] for r in rows) else -1], rows, [stands_for, *_NOTES]
    )
    return Result([analysers, _suffix_lists()], table)


def _row(name: str, entry: registry.Entry) -> Row:
    summary, parameters = entry.summary, {}
    try:
        parameters = registry.parameters_of(registry.factory_of(entry))
    except MetError as error:  # one broken plug-in must not hide the rest
        summary += f". Broken: {error}"
    languages = registry.languages_of(entry) or ["depends" if entry.library and ":" in entry.usage else "any"]
    is_missing = entry.extra and entry.library and find_spec(entry.library) is None
    return {
        "name": name,
        "spec": entry.usage,
        "summary": summary,
        "languages": " ".join(languages),
        "languages_in_brief": " ".join(languages) if len(languages) <= _MOST_SHOWN else _in_brief(languages),
        "parameters": ", ".join(key if value is None else f"{key}={value}" for key, value in parameters.items()),
        "needs": f"met-eval[{entry.extra}]" if is_missing else "",
    }


def _in_brief(languages: Sequence[str]) -> str:
    shown = [code for code in (*registry.LIGHT_LANGUAGES, "en") if code in languages]
    return f"{' '.join(shown)} and {len(languages) - len(shown)} more"


def _suffix_lists() -> Table:
    rows: list[Row] = [
        {"spec": f"light:{code}"} | {key: suffix_rules(code)[key] for key in ("source", "verified")}
        for code in registry.LIGHT_LANGUAGES
    ]
    columns = [Column("spec", "Spec"), Column("source", "Source"), Column("verified", "How far it is verified")]
    return Table("suffix-lists", "The light stemmers' lists", columns, rows, on_request=True)
