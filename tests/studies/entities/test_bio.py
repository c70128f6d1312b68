from pathlib import Path

import pytest

import met
from met.io.morphology.bio import read_bio
from met.io.source import Source

FORMS = ["Jörg", "null", '"', "#", ",", "Ulm"]
TAGS = ["B-PER", "I-PER", "O", "O", "O", "B-LOC"]
PLAIN = 'Jörg\tB-PER\nnull\tI-PER\n"\tO\n\n#\tO\n,\tO\nUlm\tB-LOC\n'


def read(text):
    return read_bio(Source(Path("a.txt"), content=text.encode()))


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        "\ufeff" + PLAIN.replace("\n", " \r\n"),
        PLAIN.replace("\t", "  "),
        PLAIN.replace("ö", "o\u0308").replace("B-", "b_").replace("\tO", "\to"),
        "token\ttag\n" + PLAIN,
        "My corpus\n\nWord\tLabel\n" + PLAIN,
        "-DOCSTART- -X- -X- O\n\n" + PLAIN.replace("\t", " NN B-NP "),
        'Jörg,B-PER\nnull,I-PER\n"""",O\n,\n#,O\n",",O\nUlm,B-LOC\n',
        '"Jörg";"B-PER"\n"null";"I-PER"\n"""";"O"\n"";""\n"#";"O"\n",";"O"\n"Ulm";"B-LOC"\n',
        '#\thttp://example.org\t[2010-07-04]\t\n1\tJörg\tB-PER\tO\n2\tnull\tI-PER\tO\n3\t"\tO\tO\n'
        "1\t#\tO\tO\n2\t,\tO\tO\n3\tUlm\tB-LOC\tO\n",
    ],
)
def test_files_as_people_save_them(text):
    file = read(text)
    assert file.tokens["form"].to_list() == FORMS
    assert file.tokens["sentence"].to_list() == [1, 1, 1, 2, 2, 2]
    assert file.tags[0].to_list() == TAGS


def test_tags_alone_are_a_prediction(write):
    gold = write("gold.txt", PLAIN)
    assert met.entities(gold, write("run.txt", "b-per\ni-per\nO\n\nO\nO\nO\n"))["recall"][0] == 0.5
    with pytest.raises(met.MetError, match="line 4: in a file of tags alone"):
        met.entities(gold, write("run.txt", "B-PER\nI-PER\n\nO\nO\nO\nO\n"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no entity tags"),
        ("a\tPER\nb\tO\n", "line 1: .* does not end in a tag"),
        ("a\tO\nb\tO\nc\tx\tO\n", "line 3: .* has 3 columns"),
        ("1\ta\tO\tO\n2\tb\tPER\tO\n3\tc\tO\tO\n", "line 2: 'PER' is no tag"),
        ("a" * 10_001 + "\tO\n", "over the limit"),
    ],
)
def test_faults_are_named(text, message):
    with pytest.raises(met.MetError, match=message):
        read(text)
