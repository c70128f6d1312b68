"""Analyses as tools and people write them: each way is read as meant, or refused with the way to settle it."""

import random

import pytest

import met
from met import MetError

pytestmark = pytest.mark.filterwarnings("ignore:scoring would refuse:RuntimeWarning")

SEGMENTED = [["walk"], ["walk", "ed"], ["walk", "s"], ["un", "kind", "ness"], ["kind"], ["room", "s"], ["room"],
             ["jump", "ing"], ["jump"], ["re", "load", "ed"], ["load", "s"], ["घर", "ों"], ["घर"]]  # fmt: skip
STEMS = {"walk", "kind", "room", "jump", "load", "घर"}


def labelled(template, between=" ", labels=("ROOT", "AFFIX")):
    return lambda morphs: between.join(template.format(m, labels[m not in STEMS]) for m in morphs)


NOTATIONS = {
    **{mark: mark.join for mark in ["+", " + ", "+ ", "-", " - ", " -", "|", " | ", "/", "·", "_", "=", ".", ":", "~", "#", "*", ",", "\t", "@@ ", " @@", " ##", "<m>"]},
    "kaldi": "+ +".join,
    "sentencepiece": lambda morphs: "▁" + " ".join(morphs),
    "byte level": lambda morphs: "Ġ" + " ".join(morphs),
    "end of word": lambda morphs: " ".join(morphs) + "</w>",
    "brackets": lambda morphs: "".join(f"[{m}]" for m in morphs),
    "python": str,
    "colon labels": labelled("{}:{}"),
    "small labels": labelled("{}:{}", labels=("stem", "affix")),
    "labels and slashes": labelled("{}:{}", "/"),
    "flatcat": labelled("{}/{}", " + ", ("STM", "SUF")),
    "bracketed labels": labelled("{}[{}]"),
    "underscored labels": labelled("{}_{}"),
    "labels first": labelled("{1}:{0}"),
}  # fmt: skip


def lines(notation=" ".join, segmented=SEGMENTED):
    return [f"{''.join(morphs)}\t{notation(morphs)}\n" for morphs in segmented]


@pytest.fixture
def words(make_collection):
    return make_collection({"d": " ".join(map("".join, SEGMENTED))}, {"q": "walk"}, {"q": {"d": 1}})


def read(words, system):
    return dict(met.analyse(words, system).values.tolist())


@pytest.mark.parametrize("name", NOTATIONS)
def test_every_notation_is_read_as_meant_in_systems_and_gold(write, words, name):
    written, plain = write("written.tsv", "".join(lines(NOTATIONS[name]))), write("plain.tsv", "".join(lines()))
    assert read(words, written) == read(words, plain)
    rows = met.morph(written, plain, metric=["sigmorphon", "emma-2"]).query("not floor")
    assert list(rows["f"]) == [1, 1]


@pytest.mark.parametrize("name", ["+", "-", " ##", "colon labels", "python"])
def test_odd_lines_blank_lines_and_order_change_nothing(write, words, name):
    rows = [*lines(NOTATIONS[name]), "went\tgo\n", "#NAME?\t#NAME?\n", "zzz\tzzz+?\n", "yyy\ty @@yy\n"]
    random.Random(0).shuffle(rows)
    assert read(words, write("odd.tsv", "\n".join(rows))) == read(words, write("plain.tsv", "".join(lines())))


def test_functions_and_dicts_follow_the_same_rule(write, words):
    table = {"".join(morphs): "+".join(morphs) for morphs in SEGMENTED}
    assert read(words, table) == read(words, table.get) == read(words, write("plain.tsv", "".join(lines())))


def test_a_proven_mark_also_cuts_respelt_morphs_but_not_a_words_own(write):
    extra = "flies\tfly-s\ne-mails\te-mail-s\nNATOs\tNATO-s\n"
    gold = write("gold.tsv", "".join(lines()) + "flies\tfly s\ne-mails\te-mail s\nNATOs\tNATO s\n")
    assert met.morph(gold, write("a.tsv", "".join(lines("-".join)) + extra), metric="sigmorphon")["f"][0] == 1


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("rooms\troom+PL\nwalks\twalk+3SG\n", {"rooms": "room +PL", "walks": "walk +3SG"}),
        ("rooms\troom+PL\n\nwalks\twalk+3SG\n\n", {"rooms": "room +PL", "walks": "walk +3SG"}),
        ("rooms\troom+n+pl\nwalks\twalk+v\n", {"rooms": "room +n +pl", "walks": "walk +v"}),
        ("room\troom+n+sg\nwalk\twalk+v+inf\n", {"room": "room +n +sg", "walk": "walk +v +inf"}),
        ("rooms\troom+s+PL\nwalks\twalk+s\n", {"rooms": "room s +PL", "walks": "walk s"}),
        ("rooms\troom +s\nwalks\twalk +Person=3|Sg\n", {"rooms": "room +s", "walks": "walk +Person=3|Sg"}),
        ("room\troom_N, room_V\nwalk\twalk_V\n", {"room": "room_N, room_V", "walk": "walk_V"}),
        ("rooms\troom s, rooms\nwalks\twalk, walks\n", {"rooms": "room s, rooms", "walks": "walk, walks"}),
        ("rooms\troom:room_N s:+PL\nwalks\twalk:walk_V s:+3SG\n", {"rooms": "room_N +PL", "walks": "walk_V +3SG"}),
        ("Stemming results:\nrooms -> room\nwalks -> walk\n", {"rooms": "room", "walks": "walk"}),
        ("rooms\troom\nwalks\tNone\njump\tNone\n", {"rooms": "room"}),
        ("rooms\troom\nwalks\t*walks\njump\t*jump\n", {"rooms": "room"}),
        ("Surface word\tMy stem\nrooms\troom\n", {"rooms": "room"}),
        ("Porter stem\tOriginal\nroom\trooms\nwalk\twalks\n", {"rooms": "room", "walks": "walk"}),
    ],
)
def test_tags_labels_and_headers(write, words, written, meant):
    assert read(words, write("a.tsv", written)) == meant


@pytest.mark.parametrize(
    ("written", "says", "settled", "meant"),
    [
        ("rooms\t12\nwalks\t3\njump\t?\n", "with their counts.*format=literal", "format=literal", "12"),
        ("rooms\troom-PL\nwalks\twalk-3SG\n", "line 1: .*'-' could be a mark.*format=literal", "format=literal", "room-PL"),
        ("rooms\troomy+s\nwalks\twalky+s\n", r"'\+' could be a mark", "format=literal", "roomy+s"),
        ("rooms room 12\nwalks walk 3\n", "with their counts", "format=literal", "room 12"),
        ("rooms\troom|roomy\nwalks\twalk|walker\n", "could be a mark", "format=literal", "room|roomy"),
        ("Word,Root,Suffix\nrooms,room,s\nwalk,walk,\n", r"'Root' \('room'\) or 'Suffix' \('s'\).*analysis=", "analysis=[Root, Suffix]", "room s"),
        ("word\tstem\tporter\nrooms\troom\troo\nwalk\twalk\twal\n", "'stem'.* or 'porter'", "analysis=porter", "roo"),
        ("rooms\tx\troom\nwalks\ty\twalk\n", "a second tab.*analysis=", "analysis=3", "room"),
    ],
)  # fmt: skip
def test_what_is_not_proven_is_asked_and_can_be_settled(write, words, written, says, settled, meant):
    file = write("a.tsv", written)
    with pytest.raises(MetError, match=says):
        read(words, file)
    assert not met.check(words, file, table="summary")["accepted"][0]
    assert read(words, f"{file}({settled})")["rooms"] == meant


def test_gold_as_a_system_is_perfect_whatever_its_labels(write):
    gold = write(
        "gold.txt", "flies\tfli:fly_N es:+PL\nfly\tfly:fly_N\ncats\tcat:cat_N s:+PL\nsheep\tsheep:sheep_N ~:+PL\n"
    )
    assert list(met.morph(gold, gold, metric=["bpr", "sigmorphon", "emma"]).query("not floor")["f"]) == [1, 1, 1]


@pytest.mark.parametrize("header", ["Word\tGold analysis", "word form\tmy morphs", "Token\tSplit"])
def test_a_header_in_other_words_is_no_gold_word(write, header):
    assert met.morph(write("gold.tsv", f"{header}\n" + "".join(lines())), "none")["words"][0] == len(SEGMENTED)


@pytest.mark.parametrize("first", ["word\tword", "terms\tterm +PL", "input\tin put", "strode\twalk +PAST"])
def test_a_word_that_is_also_a_heading_is_kept(write, first):
    assert met.morph(write("gold.tsv", f"{first}\n" + "".join(lines())), "none")["words"][0] == len(SEGMENTED) + 1


@pytest.mark.parametrize(
    ("gold", "says"),
    [
        ("source\ttarget\nwent\tgo\n" + "".join(lines()), "could be a header"),
        ("cats\tcat\tN;PL\ndogs\tdog\tN;PL\n", "'cat' could be the lemma of 'cats'"),
        ("analysis\tword\nwalk+ed\twalked\ncat+s\n", "line 3: the word is missing"),
        ("word\tlemma\tpos\tgold_lemma\ncats\tcats\tN\tcat\n", "'lemma'.* or 'gold_lemma'"),
        ("Wort\tAnalyse\n" + "".join(lines()), "could be a header"),
        ("शब्द\tविश्लेषण\n" + "".join(lines()), "could be a header"),
        ("".join(f"{'+'.join(m)}\t{''.join(m)}\n" for m in SEGMENTED), "swapped"),
    ],
)
def test_doubtful_gold_is_refused(write, gold, says):
    with pytest.raises(MetError, match=says):
        met.morph(write("gold.tsv", gold), "none")


def test_word_lemma_and_part_of_speech_is_not_taken_for_unimorph(write):
    gold = write("gold.tsv", "cats\tcat\tN\ncat\tcat\tN\ndogs\tdog\tN\n")
    with pytest.raises(MetError, match="header word<TAB>lemma<TAB>pos.*--gold-format unimorph"):
        met.morph(gold, "trunc:3", metric="lemma")
    row = met.morph(gold, "trunc:3", metric="lemma", column={"gold": {"lemma": 2, "pos": 3}}).iloc[0]
    assert (row["words"], row["accuracy"]) == (3, 1)


def test_quotation_marks_in_sentences_are_tokens(write):
    gold = write("gold.tsv", '" Go . "\t" Go . "\n" Cats "\t" Cat @@s "\nDogs\tDog @@s\n')
    row = met.morph(
        gold, write("a.tsv", '" Go . "\t" Go . "\n" Cats "\t" Cats "\nDogs\tDog @@s\n'), metric="sigmorphon"
    ).iloc[0]
    assert (row["precision"], row["recall"]) == (8 / 9, 8 / 10)


def test_one_odd_line_does_not_hide_that_a_program_repeats_its_words(words):
    assert read(words, "cmd:sed -E 's/^(.{1,3}).*/& \\1/; s/^kind .*/oops x/'")["rooms"] == "roo"


def test_check_says_how_it_read_the_file(cli, write, words):
    said = cli(
        "check", words, write("a.csv", "Stem;Word\n" + "".join(f"{'|'.join(m)};{''.join(m)}\n" for m in SEGMENTED))
    ).out
    assert all(
        part in " ".join(said.split())
        for part in ("semicolon-separated from line 2", "analysis in column 'Stem'", "marks '|'")
    )


@pytest.mark.parametrize("mark", ["+", "-", ",", " ##"])
def test_real_respelt_segmentations_in_other_notations(shared, write, mark):
    gold = shared / "morph/sigmorphon2022/mon.gold.tsv"
    rows = [line.split("\t")[:2] for line in gold.read_text().splitlines()]
    rows = [(word, morphs) for word, morphs in rows if word.isalpha() and morphs.replace(" @@", "").isalpha()]
    files = [
        write(f"{at}.tsv", "".join(f"{w}\t{m.replace(' @@', each)}\n" for w, m in rows))
        for at, each in enumerate([" ", mark])
    ]
    assert met.morph(*files, metric="sigmorphon")["f"][0] == 1
