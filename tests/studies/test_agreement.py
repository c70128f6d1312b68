import pytest

import met

ONE = "^a/a<n>/a<vblex>$ ^b c/b c<n>$ ^d/d<n>$ ^d/d<n>$ ^e/*e$\n"
OTHER = "^a/a<n>$ ^b/b<n>$ ^c/c<n>$ ^d/x<n>$ ^e/e<n>$\n"


@pytest.fixture
def files(write):
    return write("one.txt", ONE), write("other.txt", OTHER)


def test_cross_agreement_is_not_symmetric(files):
    cells = met.agree(*files).set_index(["system", "other"])
    assert cells["agreement"].to_dict() == {
        ("one", "one"): 1, ("one", "other"): 1 / 3, ("other", "one"): 1 / 2, ("other", "other"): 1,
    }  # fmt: skip
    assert cells["forms"]["one", "other"] == 2


def test_tokenisation_coverage_and_cards(files):
    tables = met.agree.tables(*files, gold=files[0])
    assert tables["tokenisation"].to_numpy().tolist() == [
        ["one", 5, 4, 5, 3 / 5, 3 / 4],
        ["other", 5, 5, 5, 3 / 5, 3 / 5],
    ]
    assert tables["coverage"][["coverage", "analyses_per_form"]].to_numpy().tolist() == [[4 / 5, 4 / 3], [1, 1]]
    card = tables["card"].set_index("attribute")
    assert card.loc["parts of speech"].tolist() == ["2", "1"]
    assert card.loc[f"recall ({files[0]}, features)"].tolist() == ["1.0000", "0.2500"]


def test_coverage_by_genre_and_variant(files, write):
    texts = [f"north,news={write('1.txt', 'a a, e.')}", f"south,news={write('2.txt', 'd')}"]
    coverage = met.agree(files[0], text=texts, table="coverage").set_index("text")["coverage"]
    assert coverage.to_dict() == {"all": 3 / 4, "north": 2 / 3, "news": 3 / 4, "south": 1}


def test_stemmers_are_compared_by_their_classes(write):
    cells = met.agree("trunc:2", "trunc:3", text=write("words.txt", "abcd abce abxy zz\n"))
    assert cells["agreement"].tolist() == [1, 1 / 3, 1, 1]
    assert set(cells["basis"]) == {"classes"}


def test_different_tagsets_are_compared_only_under_a_mapping(write):
    systems = write("a.txt", "^a/a<n><sg>$ ^b/b<n><pl>$"), write("b.txt", "> a\na<+NN><Sg>\n> b\nb<+NN><Sg>\n")
    assert met.agree.result(*systems).main.rows[1]["agreement"] is None
    rows = met.agree.result(*systems, mapping=["minif", "maxif"]).main.rows
    assert [row["agreement"] for row in rows if (row["system"], row["other"]) == ("a", "b")] == [1, 0.5]


def test_the_command_prints_the_matrix_and_draws_it(cli, files, tmp_path):
    outcome = cli("agree", *files, "--report", tmp_path / "agree.html")
    assert "33.33%" in outcome.out
    assert "<svg" in (tmp_path / "agree.html").read_text()
    assert "--text" in cli("agree", "trunc:2", "trunc:3").err


def test_lemmas_that_a_mapping_ignores_form_no_class(write):
    adverbs = write("a.txt", "^soon/soon<adv>$ ^sooner/soon<adv>$ ^here/here<adv>$")
    assert met.agree(adverbs, "trunc:4", mapping="minif")["agreement"].tolist() == [1, 1, 1, 1]


def test_classes_do_not_depend_on_the_order_of_analyses(write):
    one = write("one.txt", "^saw/see<v>/saw<n>$ ^saws/saw<n>$ ^sees/see<v>$")
    other = write("other.txt", "^saw/saw<n>/see<v>$ ^saws/saw<n>$ ^sees/see<v>$")
    cells = met.agree(one, other, "cut=trunc:3")
    assert cells[cells["other"] == "cut"]["agreement"].tolist() == [1, 1, 1]


def test_a_taggers_punctuation_and_multiword_tokens_do_not_lower_its_coverage(write):
    lines = ["1-2 im _ _", "1 in in ADP", "2 dem der DET", "3 Haus Haus NOUN", "4 xq _ _", "5 . . PUNCT"]
    tagged = write("a.conllu", "".join("\t".join(line.split() + ["_"] * 6) + "\n" for line in lines))
    tables = met.agree.tables(tagged)
    assert (tables["tokenisation"]["tokens"][0], tables["coverage"]["coverage"][0]) == (4, 1 / 2)
