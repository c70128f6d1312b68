"""`py:` names methods, and what their code prints stays out of the way."""

import json
import subprocess
import sys
import threading

import pytest

import met
from met.analysers.external.printed import captured

CLASSES = """
class Stemmer:
    made = 0
    def __init__(self, keep=3):
        Stemmer.made += 1
        self.keep, self.late = keep, lambda word: word[:keep]
    def stem(self, word, mark=""):
        assert Stemmer.made <= 2
        return word[: self.keep] + mark
    def tokens(self, text):
        return [self.stem(word) for word in text.split()]
class Fixed:
    def __init__(self, needed): ...
    @staticmethod
    def static(word, keep=3): return word[:keep]
    @classmethod
    def of_class(cls, word): return word[:3]
    def bare(word, keep=3): return word[:keep]
short = Stemmer(1)
"""
CHATTY = """
import atexit, ctypes, logging, os, sys
logging.basicConfig(level=logging.INFO)
print("loading")
atexit.register(print, "bye")
def stem(word, fail=False):
    for _ in range(50):
        print("python"); logging.info("log"); os.write(1, b"raw\\n"); sys.stderr.write("\\r50%")
        ctypes.CDLL(None).printf(b"compiled\\n")
    if fail:
        print("the model is missing", file=sys.stderr)
        raise KeyError(word)
    return word[:3]
"""


@pytest.fixture(autouse=True)
def _code(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("classes.py", CLASSES)
    write("chatty.py", CHATTY)


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("classes.py:Stemmer.stem", "cat"),
        ("classes:Stemmer.stem(keep=2, mark=x)", "cax"),
        ("classes:Stemmer.late(keep=2)", "ca"),
        ("classes:Fixed.static(keep=2)", "ca"),
        ("classes:Fixed.of_class", "cat"),
        ("classes:Fixed.bare", "cat"),
        ("classes:short.stem", "c"),
        ("builtins:str.upper", "CATS"),
        ("Stemmer:Stemmer.stemWord(algorithm=english)", "cat"),
    ],
)
def test_methods(pets, spec, expected):
    assert met.analyse(pets, f"py:{spec}").set_index("word")["analysis"]["cats"] == expected


def test_a_method_of_whole_texts(pets):
    assert list(met.score(pets, "text:py:classes:Stemmer.tokens(keep=3)")["score"]) == [1]


def test_a_class_that_needs_arguments_says_which(pets):
    with pytest.raises(met.MetError, match=r"Fixed.__init__\(\) missing .* 'needed'"):
        met.analyse(pets, "py:classes:Fixed.other")


def run(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "met", *map(str, arguments)], capture_output=True, text=True, check=False
    )


def test_chatter_reaches_neither_the_results_nor_the_terminal(pets):
    done = run("score", pets, "py:chatty:stem", "text:py:chatty:stem", "--format", "json")
    assert json.loads(done.stdout)[0]["score"] == 1
    assert done.stderr.count("printed ends") == 2
    assert len(done.stderr.splitlines()) < 35


def test_a_failure_shows_the_last_lines(pets):
    done = run("score", pets, "py:chatty:stem(fail=true)")
    assert (done.returncode, done.stdout) == (2, "")
    assert "KeyError" in done.stderr and "the model is missing" in done.stderr


def test_a_thread_that_was_running_keeps_its_streams(capfd):
    inside = threading.Event()
    other = threading.Thread(target=lambda: inside.wait() and print("a note", file=sys.stderr))
    other.start()
    with captured() as printed:
        inside.set()
        other.join()
        kept = sys.stdout
        print("10%\r100%")
        assert printed() == "  100%"
    kept.write("later\n")
    assert capfd.readouterr() == ("", "a note\nlater\n")
