import json
import re
import shutil
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import met
from met.experiment.campaign import Campaign, Config
from met.experiment.records import FileDigests
from met.experiment.submissions import find_submissions
from met.options import Dataset, Metrics, Retrieval, Settings

ROOT = Path(__file__).parent.parent.parent


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("systems =", "sytems =", "line 3: unknown key 'sytems'. Did you mean systems?"),
        ("gold_test", "gold-test", "line 11: unknown key 'gold-test'. Did you mean gold_test?"),
        ("[languages.hi]", "[language.hi]", "line 6: unknown key 'language'. Did you mean languages?"),
        (
            'collection = "data/bn"',
            'colection = "data/bn"',
            "line 10: unknown key 'colection'. Did you mean collection?",
        ),
        ("repeats = 5", 'models = ["BM52"]', "line 4: models: unknown"),
        ("repeats = 5", 'metrics = "emmma"', "line 4: metrics: unknown metric 'emmma'. Did you mean emma?"),
        ("repeats = 5", 'engine = "indri"', "line 4: engine: unknown engine"),
        ("repeats = 5", 'measures = ["best"]', "line 4: measures:"),
        ("repeats = 5", 'test = "z"', "line 4: test: unknown test"),
        ("repeats = 5", 'fields = "desc+titel"', "line 4: fields: unknown topic field 'titel'. Did you mean title?"),
        (
            "gold_test",
            "seed = 1\ngold_test",
            "line 9: languages.bn: seed is a key of the whole campaign. Move it above",
        ),
        ('"data/hi"', '"~no-such-user/hi"', "hi, collection: ~no-such-user/hi"),
        ("repeats = 5", "repeats = 0", "line 4: repeats:"),
        ("repeats = 5", "repeats = ", "not valid TOML"),
        ("repeats = 5", 'against = "exampel"', "unknown reference 'exampel'. Did you mean example?"),
        ("{system}", "{group}", "line 1: submissions:"),
        ("{lang}", "hi", "hi.tsv' of submissions needs {lang}"),
        ('collection = "data/hi"', "", "line 6: languages.hi: give collection or docs"),
        ("gold_test", "# gold_test", "line 9: languages.bn: gold_train needs gold_test"),
        ('"trunc:4"', '"a=trunc:4", "a=trunc:5"', "several systems are called 'a'"),
        ('"trunc:4"', '"none=trunc:4"', "are called 'none'"),
    ],
)
def test_a_fault_in_the_config_is_named(campaign, cli, old, new, message):
    campaign.edit(old, new)
    outcome = cli("run", campaign.config)
    assert outcome.status == 2
    assert message in outcome.err


def test_a_config_saved_on_windows_reads_the_same(campaign):
    clean = Campaign.read(campaign.config)
    campaign.config.write_bytes(b"\xef\xbb\xbf" + campaign.config.read_bytes().replace(b"\n", b"  \r\n"))
    assert Campaign.read(campaign.path) == clean


def test_met_2013_lists_every_missing_file_and_where_to_ask(tmp_path, cli):
    config = Path(shutil.copytree(ROOT / "configs", tmp_path / "configs")) / "met2013.toml"
    (tmp_path / "data/fire/hi/docs").mkdir(parents=True)
    languages = tomllib.loads(config.read_text())["languages"].values()
    assert all(language.pop("scripts") for language in languages)
    named = {path for language in languages for path in language.values()}
    outcome = cli("run", config)
    assert outcome.status == 2
    assert set(re.findall(r"(?m)^  \w+, \w+: (.*)$", outcome.err)) == named - {"../data/fire/hi/docs"}
    assert "Forum for Information Retrieval Evaluation: http" in outcome.err
    assert not (tmp_path / "runs").exists()


def test_init_gives_a_config_that_runs_and_is_never_overwritten(new_campaign, tmp_path, cli):
    folder = tmp_path / "new task"
    assert cli("init", folder).status == 0
    assert "hi, collection: data/hi" in cli("run", folder).err
    shutil.copytree(ROOT / "data/hi", folder / "data/hi")
    assert [row["system"] for row in cli("run", folder, "--format", "json").rows] == ["trunc:4", "trunc:5"]
    assert cli("report", folder).status == 0
    assert cli("init", folder).status == 2


def test_the_keys_that_init_comments_out_are_right(tmp_path):
    met.init(tmp_path)
    written = Campaign.read(tmp_path).config
    file = tmp_path / "campaign.toml"
    file.write_text(re.sub(r"(?m)^# (\w+ = )", r"\1", file.read_text()))
    uncommented = Campaign.read(tmp_path).config
    assert uncommented.languages["hi"].gold_test
    assert all(uncommented.values_of(group) == written.values_of(group) for group in (Retrieval, Metrics))


def test_every_key_is_documented():
    page = (ROOT / "docs/campaigns.md").read_text("utf-8")
    keys = {*Config.model_fields, *Dataset.model_fields} - {"name", "languages"}
    assert {key for key in keys if f"`{key}`" not in page} == set()


@pytest.mark.parametrize(
    ("pattern", "file", "found"),
    [
        ("{system}-{lang}.tsv", "a-b-bn-news.tsv", ("a-b", "bn-news")),
        ("{lang}/{system}.txt", "hi/v1.2.txt", ("v1.2", "hi")),
        ("in [1]/{system}/{system}.{lang}.tsv", "in [1]/x/x.hi.tsv", ("x", "hi")),
        ("{system}/out [1]/{lang}.*", "x/out [1]/bengali.csv", ("x", "bn-news")),
        ("{system}/{system}.{lang}.tsv", "x/y.hi.tsv", None),
    ],
)
def test_patterns(write, tmp_path, pattern, file, found):
    write(file, "")
    submissions, strays = find_submissions([pattern], tmp_path, {"hi": "hi", "bn-news": "bn"}, FileDigests(None))
    assert ([(each.team, each.language) for each in submissions], [each.file for each in strays]) == (
        ([found], []) if found else ([], [file])
    )


SETTINGS = {
    "models": st.sampled_from(["bm25", ["DPH", "PL2(c=2)"]]),
    "measures": st.sampled_from(["P@5", ["map", "nDCG@10"]]),
    "fields": st.sampled_from(["title,desc", ["narr"]]),
    "metrics": st.sampled_from(["all", ["emma", "BPR"]]),
    "depth": st.integers(1, 10**9),
    "seed": st.integers(1, 2**32 - 1),
    "test": st.sampled_from(["t", "Wilcoxon"]),
    "systems": st.sampled_from(["trunc:4", ["a=b.tsv", "light:{lang}"]]),
}


@given(st.fixed_dictionaries({}, optional=SETTINGS), st.sampled_from(["{} = {}\n", "  {}={}  # why\r\n"]))
def test_a_config_reads_back_as_the_experiment_with_those_options(tmp_path_factory, settings, layout):
    file = tmp_path_factory.mktemp("config") / "campaign.toml"
    lines = (layout.format(key, json.dumps(value)) for key, value in settings.items())
    file.write_text("".join(lines) + '[languages.hi]\ncollection = "hi"\n')
    expected = met.Experiment("hi", title="campaign", **settings).values_of(Settings)
    assert met.Experiment.read(file).values_of(Settings) == expected
    assert all(expected[key] != Settings.model_fields[key].default for key in settings)
