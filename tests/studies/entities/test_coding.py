"""The example codes and figures are those of Klimek, Ackermann, Kirschenbaum and Hellmann (2017)."""

import csv
from math import comb

import pytest

import met

# entity, target, code, labelled morphs, SMOR's notation
EXAMPLES = [
    ("Mozart", "Mozart", "C0D0", "Mozart/STEM", "Mozart<+NPROP><Nom><Sg>"),
    ("Mozarts", "Mozart", "C0D0f", "Mozart/STEM s/INFL", "Mozart<+NPROP><Gen><Sg>"),
    ("Mozart-Konzert", "Mozart", "C1D0", "Mozart/STEM -/LINK Konzert/STEM", "Mozart<NPROP>-<HYPH>Konzert<+NN><Sg>"),
    ("japanisch", "Japan", "C0D1c", "japan/STEM isch/DER +ADJ", "Japan<NPROP>isch<SUFF><+ADJ><Pos><Pred>"),
    ("europäischen", "Europa", "C0D1cmf", "europä/STEM isch/DER en/INFL +ADJ", "Europa<NPROP>isch<SUFF><+ADJ><Pl>"),
    (
        "Bibelforscherfrage", "Bibel", "C2D0", "Bibel/STEM forsch/STEM er/DER frage/STEM +NOUN",
        "Bibel<NN>forschen<V>er<NN><SUFF>Frage<+NN><Fem><Nom><Sg>",
    ),
    (
        "Transatlantikflüge", "Atlantik", "C1D1f", "trans/DER atlantik/STEM flüg/STEM e/INFL +NOUN",
        "trans<PREF>Atlantik<NPROP>Flug<+NN><Masc><Nom><Pl>",
    ),
]  # fmt: skip


@pytest.fixture
def derive(bio, write):
    def derived(pairs, analyser, **options):
        gold = bio(
            "gold.txt",
            *(entity.replace(" ", "/B-OTH ", 1) + ("/I-OTH" if " " in entity else "/B-OTH") for entity, _ in pairs),
        )
        codes = write("targets.tsv", "".join(f"{entity}\t{target}\n" for entity, target in pairs))
        return met.entities(gold, gold, codes=codes, analyser=analyser, table="entities", **options)

    return derived


@pytest.mark.parametrize("notation", ["labelled", "smor"])
def test_the_example_codes_are_derived(derive, write, notation):
    lines = [f"{row[0]}\t{row[3]}\n" if notation == "labelled" else f"> {row[0]}\n{row[4]}\n" for row in EXAMPLES]
    rows = derive([row[:2] for row in EXAMPLES], write("analyses.txt", "".join(lines)))
    assert rows["code"].tolist() == [row[2] for row in EXAMPLES]
    assert rows["derived"].all()


@pytest.mark.parametrize(
    ("entity", "target", "analyses", "code"),
    [
        ("Europäischen Union", "Europäische Union", {"Europäischen": "europä -isch en/INFL +ADJ"}, "C0D0f"),
        ("deutsch", "Deutschland", {"deutsch": "deutsch/STEM ∅/DER +ADJ"}, "C0D1cm"),
        ("Berliner", "Berlin", {"Berliner": "Berlin_N er_s"}, "C0D1"),
        ("Bundesliga-Start", "Bundesliga", {"Bundesliga-Start": "Bund es/LINK liga Start"}, "C1D0"),
        ("Mozarts", "Mozart", {"Mozarts": "Mo Zart s/INFL, Mozart:ROOT s:SUFFIX:INFL"}, "C0D0f"),
        ("Merkel", "Angela Merkel", {}, "C0D0"),
    ],
)
def test_other_notations_and_names(derive, entity, target, analyses, code):
    assert derive([(entity, target)], analyses.get)["code"][0] == code


def test_dwdsmor_marks_compounds_and_affixes(derive, write):
    output = write(
        "out.txt", "> Bundestagswahlen\nBund<->es<#>tag<->s<#>wahl<NN><Pl>\n> japanisch\njapan<~>isch<ADJ>\n"
    )
    rows = derive([("Bundestagswahlen", "Bundestag"), ("japanisch", "Japan")], output)
    assert rows["code"].tolist() == ["C1D0f", "C0D1c"]


def test_no_code_is_guessed(derive):
    assert derive([("Mozarts", "Mozart")], lambda word: None)["code"].isna().all()
    with pytest.raises(met.MetError, match="does not tell stems from affixes"):
        derive([("japanisch", "Japan")], "snowball:german")


def study(write, groups):
    """Each group is (count, code, fault, target, found by `best`, found by `other`)."""
    entities = [(f"e{at}x{n}", *group[1:]) for at, group in enumerate(groups) for n in range(group[0])]
    gold = write("gold.txt", "".join(f"{row[0]}\tB-LOC\n" for row in entities))
    runs = [
        write(f"{name}.txt", "".join(f"{row[0]}\t{'B-LOC' if row[at] else 'O'}\n" for row in entities))
        for name, at in (("other", 5), ("best", 4))
    ]
    rows = "".join(f"{entity}\t{target or entity}\t{code}\t{fault}\n" for entity, code, fault, target, *_ in entities)
    return met.entities.tables(gold, *runs, codes=write("codes.tsv", rows))


def test_the_published_distribution_and_gap(write):
    tables = study(
        write,
        [
            (910, "C0D0", "", "", 1, 1), (56, "C0D0f", "", "Ulm", 1, 1),
            (442, "C0D0", "", "", 0, 0), (139, "C1D0", "", "", 0, 0), (57, "C0D1c", "", "Ulm", 0, 0),
            (707, "C0D0", "", "", 0, 1), (198, "C2D0", "", "", 0, 1),
            (100, "C1D0", "wrong type", "Ulm", 0, 0), (47, "", "Misspelled", "", 0, 1),
            (2000, "C0D0", "", "", 1, 0),
        ],
    )  # fmt: skip
    plain, keys = tables["codes"].set_index("code").loc["C0D0"], ["found_by_all", "found_by_none", "missed_by_best"]
    assert plain[keys].tolist() == [910, 442, 1149]
    assert [100 * plain[f"{key}_share"] for key in keys] == pytest.approx([94.20, 69.28, 74.47], abs=0.01)
    subsets = tables["subsets"]
    assert subsets["coded"].tolist() == [966, 638, 1543]
    assert subsets[["relevant", "complex"]].values.tolist() == [[56, 0], [196, 196], [394, 394]]
    assert tables["codes-by-type"].iloc[0].tolist() == ["found by all", "LOC", "C0D0", 910, 910 / 966]
    gap = tables["gap"].set_index("system").loc["best"]
    assert (gap["gap"], gap["misses"], round(100 * gap["gap_share"], 1)) == (57, 1690, 3.4)
    assert set(tables["gap-examples"]["found_as"]) == {"e1x0"}
    faults = tables["faults"].set_index("fault")["missed_by_best"]
    assert (faults["wrong type"], faults["misspelt"], faults.sum()) == (100, 47, 147)


def test_fishers_test_is_the_hypergeometric_tail(write):
    groups = [
        (9, "C0D0", "", "", 1, 1),
        (1, "C1D0", "", "", 1, 1),
        (2, "C0D0f", "", "", 0, 0),
        (4, "C0D1", "", "", 0, 0),
    ]
    row = study(write, groups)["complexity"].set_index(["system", "property"]).loc["best", "complex"]
    tail = sum(comb(5, k) * comb(11, 6 - k) for k in (4, 5)) / comb(16, 6)
    assert (row["hits_share"], row["misses_share"], row["p_raw"], row["p"]) == pytest.approx(
        (0.1, 4 / 6, tail, 2 * tail)
    )


def test_the_same_form_found_elsewhere_is_no_gap(bio, write):
    gold = bio("gold.txt", "Ulm/B-LOC Ulm/B-LOC Ulms/B-LOC Ulmer/B-LOC")
    runs = bio("a.txt", "Ulm/B-LOC Ulm Ulms Ulmer"), bio("b.txt", "Ulm/B-LOC Ulm Ulms/B-LOC Ulmer")
    gap = met.entities(gold, *runs, codes=write("codes.tsv", "Ulms\tUlm\tC0D0f\nUlmer\tUlm\tC0D1\n"), table="gap")
    assert gap[["gap", "closed", "examples"]].values.tolist() == [[2, 0, "Ulms, Ulmer"], [1, 0.5, "Ulmer"]]


def test_a_sheet_keeps_corrections_and_the_derived_mark(bio, write, tmp_path):
    names = ["Ulms", "Ulmer", "Bonns", "Kiels", "=Rom"]
    gold, sheet = bio("gold.txt", " ".join(f"{name}/B-LOC" for name in names)), tmp_path / "sheet.csv"
    targets = write("targets.tsv", "Ulms\tUlm\nUlmer\tUlm\nBonns\tBonn\nKiels\tKiel\n")
    options = {"codes": targets, "analyser": lambda word: f"{word[:-1]}/STEM s/INFL", "review": sheet}
    met.entities(gold, gold, **options)
    rows = list(csv.DictReader(sheet.read_text("utf-8-sig").splitlines()))
    edits = {"Ulms": {"code": "ok"}, "Ulmer": {"code": "c0d1"}, "Kiels": {"target": "Kiew"}, "'=Rom": {"fault": "typo"}}
    with sheet.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=";")
        writer.writeheader()
        writer.writerows(row | edits.get(row["entity"], {}) for row in reversed(rows))
    edited = sheet.read_bytes()
    met.entities(gold, gold, **options)
    assert sheet.read_bytes() == edited
    listed = met.entities(gold, gold, codes=sheet, table="entities").fillna("")
    assert listed[["code", "derived", "fault"]].values.tolist() == [
        ["C0D0f", False, ""], ["C0D1", False, ""], ["C0D0f", True, ""], ["", False, ""], ["", False, "misspelt"],
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("Ulms\tUlm\tC1\n", "line 1: 'C1' is no code"),
        ("Ulms\tC0D0f\n", "line 1: a code stands in the place of the target"),
        ("Ulms\tUlm\tC0D0f\nUlms\tUlm\tC0D1\n", "line 2: 'Ulms' is coded otherwise on line 1"),
        ("Ulms\tUlm\tC0D0f\tstrange\n", "line 1: unknown fault"),
        ("Bonn\tBonn\tC0D0\n", "has none of the gold's entities"),
    ],
)
def test_faults_in_the_table_are_named(bio, write, table, message):
    gold = bio("gold.txt", "Ulms/B-LOC")
    with pytest.raises(met.MetError, match=message):
        met.entities(gold, gold, codes=write("codes.tsv", table))


def test_of_systems_that_tie_neither_is_the_best(write):
    groups = [(3, "C0D0", "", "", 1, 0), (3, "C0D0", "", "", 0, 1), (2, "C0D0", "", "", 0, 0)]
    assert study(write, groups)["subsets"].set_index("subset")["entities"]["missed by best"] == 2
