"""Tables of the shapes that papers need, in any size, and with awkward text."""

from met.report.tables import Column, Output, Table

NAMES = ["my_v2 100% & #1", r"\input{x}$^~", "[a]", "*b*", "a|b", "<script>", "+PL", "=1+1", "cmd:stem --fast"]
FOREIGN = ["हिन्दी", "தமிழ் a→b", "ğüéð", "τ≥😀", "\u0301"]
LONG = "lucene:standard | lowercase | germanNormalization | germanLightStem | keywordRepeat | removeDuplicates, v"
LEGEND = "* p < 0.05: two-sided paired randomisation test over topics, with Holm's correction across systems."
_SYSTEM = Column("system", "System")


def signed(*whose):
    return f"docs:{'-'.join(map(str, whose))}|model:InL2|measure:AP|engine:native|test:t|met:0.1.0"


def result(names):
    columns = [_SYSTEM, Column("gain", "Gain %", "change", best="highest", marked_by="p")]
    rows = [{"system": name, "gain": place - 2.0, "p": 0.01 if place else 0.5} for place, name in enumerate(names)]
    return Output([Table("scores", "Scores of a_b", columns, rows, notes=["* p < 0.05, 95%"])])


def scores(systems, name="system "):
    columns = [
        _SYSTEM,
        Column("baseline", "Baseline MAP", "score", detail=1),
        Column("score", "MAP", "score", best="highest", letters_by="letters"),
        Column("change", "% improvement", "change", marked_by="p"),
        Column("difference", "Difference", "difference"),
        Column("ci_low", "95% CI", "difference", up_to="ci_high"),
        Column("p_raw", "p raw", "p", detail=2),
        Column("p", "p Holm", "p"),
        *(Column(key, key.capitalize(), "count", detail=3) for key in ("wins", "ties", "losses")),
        Column("coverage", "Coverage", "share"),
    ]
    rows = [
        {"system": f"{name}{at}", "baseline": 0.25, "score": 0.2 + at / 100, "letters": "abc"[: at % 4]}
        | {"change": 4.0 * at - 20, "difference": at / 100 - 0.05, "ci_low": at / 100 - 0.1, "ci_high": at / 100}
        | {"p_raw": 0.01, "p": 0.047 if at % 2 else 0.5, "wins": 1200, "ties": 3, "losses": at, "coverage": 1.0}
        | {"postings": 12345, "signature": signed(at)}
        for at in range(systems)
    ]
    return Table("scores", "Retrieval against no stemming", columns, rows, [LEGEND], advice=["Try --table topics."])


def leaderboard(systems, collections, name="system "):
    names = [f"bible-{at}" for at in range(collections)]
    columns = [
        _SYSTEM,
        Column("mean", "Mean gain", "change", best="highest", marked_by="p", letters_by="letters"),
        Column("ci_low", "95% CI", "change", up_to="ci_high"),
        Column("p", "p", "p"),
        Column("rank", "Mean rank", "number", best="lowest", detail=1),
        *(Column(f"change:{each}", each, "change", marked_by="p", status_by="status") for each in names),
    ]
    rows = [
        {"system": f"{name}{at}", "mean": 9.0 * at - 30, "letters": "abcdefgh"[at % 8 :], "p": at / 100}
        | {"ci_low": -100.0, "ci_high": None if at == 1 else 300.0, "rank": systems - at + 0.5, "status": "missing"}
        | {f"change:{each}": 100.0 + at + place / 100 if at else None for place, each in enumerate(names)}
        | {"signature": signed(at)}
        for at in range(systems)
    ]
    return Table("leaderboard", "Leaderboard", columns, rows, [LEGEND])


def paper(systems, collections, name="system "):
    """The first system is the reference, and the last failed on the second collection."""
    names = ["hi", "bn", "ta", *(f"help-{at}" for at in range(collections))][:collections]
    columns = [
        Column(
            f"score:{each}", each, "score", "highest", letters_by=f"letters:{each}", status_by=f"status:{each}",
            aside=Column(f"change:{each}", "gain", "change", marked_by=f"p:{each}"),
        )
        for each in names
    ]  # fmt: skip
    rows = [{"system": f"{name}{at}", "mean": 2.0 * at} for at in range(systems)]
    for at, row in enumerate(rows):
        score, change, p, letters = (0.3721, 53.01, 0.01, "ab") if at == 2 else (0.2432 - at / 1000, -at / 3, 0.5, "b")
        for each in names:
            row |= {f"score:{each}": score, f"change:{each}": change if at else None, f"p:{each}": p}
            row |= {f"letters:{each}": letters, f"signature:{each}": signed(at, each)}
    rows[-1] |= dict.fromkeys(["score:bn", "change:bn", "p:bn", "letters:bn"]) | {"status:bn": "failed"}
    return Table(
        "paper", "MAP and its gain", [_SYSTEM, *columns, Column("mean", "Mean gain", "change")], rows, [LEGEND]
    )
