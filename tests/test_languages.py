"""Scripts, and where a collection's language comes from."""

import pytest

import met

FOUND = {"q": {"d1": 1}}


def test_words_of_every_script_are_analysed(make_collection):
    folder = make_collection({"d1": "таблицы", "d2": "this text was never translated"}, {"q": "таблица"}, FOUND)
    assert met.score(folder, "snowball:russian")["score"][0] == 1


@pytest.mark.parametrize(
    ("scripts", "expected"),
    [(None, ["aक", "book", "дом", "घर"]), ("devanagari", ["घर"]), ("Cyrl, Latin", ["book", "дом"]), (["Latin", "Deva"], ["aक", "book", "घर"])],
)  # fmt: skip
def test_scripts_narrow_the_term_list(make_collection, scripts, expected):
    folder = make_collection({"d1": "घर book aक घर2"}, {"q": "дом"}, FOUND)
    assert list(met.terms(folder, scripts=scripts)["word"]) == expected


def test_scripts_in_a_config_and_on_the_command_line(make_collection, write, cli):
    folder = make_collection({"d1": "घर book"}, {"q": "घर"}, FOUND)
    write("c/collection.toml", 'scripts = "Latin"')
    assert cli("terms", folder).out == "book\n"
    assert cli("terms", folder, "--scripts", "Devanagari").out == "घर\n"
    assert "unknown script 'Hindi'" in cli("terms", folder, "--scripts", "Hindi").err
    config = write("campaign.toml", 'systems = "trunc:4"\n[languages.hi]\ncollection = "c"\nscripts = ["Devanagari"]')
    met.run(config)
    assert (config.parent / "runs/campaign/terms/hi.txt").read_text() == "घर\n"


@pytest.mark.parametrize(
    ("text", "topic"),
    [("段落の書式を変更します。", "書式"), ("我们今天去北京看朋友", "朋友"), ("วันนี้อากาศดีมากเลยครับ", "อากาศ"), ("我们 去 北京", "我们今天去北京")],
)  # fmt: skip
def test_text_without_spaces_is_refused(make_collection, text, topic):
    with pytest.raises(met.MetError, match="needs a segmenter"):
        met.score(make_collection({"d1": text}, {"q": topic}, FOUND), "trunc:4")


def test_segmented_text_is_scored(make_collection):
    documents = {"d1": "段落 の 書式 を 変更 し ます アプリケーション", "d2": "วันนี้ อากาศ ดี มาก"}
    assert met.score(make_collection(documents, {"q": "書式"}, FOUND), "none")["score"][0] == 1


def test_a_folders_name_is_no_evidence(make_collection, write):
    folder = make_collection({"d1": "come and see"}, {"q": "come"}, FOUND, name="it-helpdesk")
    assert met.score(folder, "none")["language"].isna().all()
    with pytest.raises(met.MetError, match="--lang"):
        met.score(folder, "none", stopwords="iso")
    assert met.morph(write("de/it.tsv", "walks\twalk s\n"), "none")["language"].isna().all()


def test_turkish_needs_its_language_which_topics_may_declare(make_collection, write):
    folder = make_collection({"d1": "IŞIK hızı", "d2": "kedi"}, {"q": "ışık"}, FOUND, name="tr")
    for unknown in (None, "Turksih"):
        with pytest.raises(met.MetError, match="--lang tr"):
            met.score(folder, "none", lang=unknown)
    topics = write("topics.xml", "<top lang='tr'><num>q</num><title>ışık</title></top>")
    for declared in ({"lang": "Turkish"}, {"topics": topics}):
        assert met.score(folder, "none", **declared)[["language", "score"]].values.tolist() == [["Turkish", 1]]
    config = write("campaign.toml", 'systems = "none"\n[languages.news]\ncollection = "tr"\ntopics = "topics.xml"')
    assert met.run(config)[["language", "score"]].values.tolist() == [["Turkish", 1]]


@pytest.mark.parametrize(
    ("text", "language"),
    [("வீடு மரம்", "Tamil"), ("ঘর রাত", "Bengali"), ("ঘৰ ৰাতি", "Assamese"), ("घर रात", None), ("angle α of a wing", None)],
)  # fmt: skip
def test_a_script_names_the_language_only_if_it_serves_one(make_collection, cli, text, language):
    folder = make_collection({"d1": text}, {"q": text}, FOUND)
    assert cli("score", folder, "none", "--format", "json").rows[0]["language"] == language
