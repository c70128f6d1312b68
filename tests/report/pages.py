"""A made-up campaign with all that the page must cope with."""

import math

from met.diagnostics import Diagnostic
from met.report.messages import annotated
from met.report.tables import Chart, Column, Output, Table

MARKUP = "</svg><script>document.title='run'</script><img src=x onerror=\"document.title='run'\">"
SYSTEMS = [MARKUP, "हिन्दी", "constructor", "trunc:10", "trunc:9", "a b%20#/" + "long" * 20, "half"]
GAINS = [9.0, -20.0, math.inf, None, 10.0, -math.inf, math.nan]
LANGUAGES = {"hi": "Hindi", "bn": "Bengali", "ta": "Tamil"}
REASON = "line 3 has no tab"
QUERY = "a query that goes on " * 8 + "to its end"
_SYSTEM, _COLLECTION = Column("system", "System"), Column("collection", "Collection")


def signature(system, collection):
    return f"docs:{collection}|system:{SYSTEMS.index(system)}|" + "setting:0123456789|" * 9 + "met:1"


def _paper():
    rows = []
    for system, gain in zip(SYSTEMS, GAINS, strict=True):
        row = {"system": system, "gain": gain, "p": 0.01, "signature": signature(system, "all")}
        for name in LANGUAGES:
            status = {"bn": "failed", "ta": "missing"}.get(name) if system == "half" else None
            cell = {"score": 0.25, "change": 12.5, "p": 0.01, "groups": "ab", "signature": signature(system, name)}
            row |= {f"{key}:{name}": None if status else value for key, value in cell.items()}
            row[f"status:{name}"] = status
        rows.append(row)
    columns = [_SYSTEM, Column("gain", "Gain <b>", "change", marked_by="p")]
    for name in LANGUAGES:
        aside, letters = Column(f"change:{name}", "", "change", marked_by=f"p:{name}"), f"groups:{name}"
        columns.append(
            Column(f"score:{name}", name, "score", aside=aside, letters_by=letters, status_by=f"status:{name}")
        )
    chart = Chart("intervals", MARKUP, "gain", "system", "p")
    return Table("paper", MARKUP, columns, rows, [MARKUP], charts=[chart], findings=[MARKUP], opens_report=True)


def _scores():
    rows = [
        {"collection": name, "language": language, "system": system, "score": place / 10}
        | {"signature": signature(system, name)}
        for name, language in LANGUAGES.items()
        for place, system in enumerate(SYSTEMS)
        if system != "half" or name == "hi"
    ]
    columns = [_SYSTEM, _COLLECTION, Column("score", "MAP", "score", best="highest")]
    chart, findings = Chart("bars", "MAP", "system", "score", panels=["collection"]), ["Bengali (bn): one wins."]
    return Table("scores", "Scores", columns, rows, groups=["collection"], charts=[chart], findings=findings, scope={})


def _topics():
    """The later a system, the less its topics move: from ±0.99 to ±0.14."""
    rows = [
        {"collection": "hi", "system": system, "topic": str(topic), "difference": (topic - 99) / 100 / place}
        for place, system in enumerate(SYSTEMS, 1)
        for topic in range(199)
    ]
    columns = [_SYSTEM, Column("topic", "Topic"), Column("difference", "Difference", "difference")]
    return Table("topics", "Gain by topic", columns, rows, on_request=True, excerpt_by="difference")


def _explanation():
    parts = {
        "topics": [{"topic": "7", "query": QUERY}, {"topic": "8", "query": "dogs"}],
        "words": [
            {"topic": "7", "word": "query", "term": "quer", "merged": "queries"},
            {"topic": "8", "word": "dogs", "term": "dog", "merged": "dogma"},
        ],
        "merges": [
            {"word": word, "term": term, "edit": word, "partner": QUERY}
            for word, term in (("queries", "quer"), ("dogma", "dog"), ("dogged", "dog"))
        ],
    }
    about = {"collection": "hi", "system": "trunc:9"}
    return [
        Table(f"explain-{name}", name, [Column(key, key) for key in rows[0]], rows, on_request=True, about=about)
        for name, rows in parts.items()
    ]


def campaign():
    sizes = [{"collection": name, "documents": 1234} for name in LANGUAGES]
    failures = [{"collection": "bn", "system": "half", "reason": REASON}]
    tables = [
        _scores(),
        _paper(),
        _topics(),
        Table("statistics", "Data statistics", [_COLLECTION, Column("documents", "Documents", "count")], sizes),
        *_explanation(),
        Table("failures", "Failed", [], failures, on_request=True),
    ]
    note = Diagnostic("stored-note", {"text": "it is odd"}, "ta", "trunc:10")
    return annotated(Output(tables, "Title </title>", None, [note], [f"half on bn failed: {REASON}", MARKUP]))
