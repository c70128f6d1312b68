import shlex
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from met import MetError
from met.analysers import registry
from met.analysers.systems import Loader

PYTHON = shlex.quote(sys.executable)
WORDS = "walked किताबें null"
STEMS = {"walked": "wal", "किताबें": "कित", "null": "nul"}


@pytest.fixture
def program(write, tmp_path, analyse):
    def run(code, arguments="", parameters=""):
        write("my stemmer.py", f"import os, subprocess, sys, time\n{code}")
        return analyse(f"cmd{parameters}:{PYTHON} -IS -Xutf8 'my stemmer.py' {arguments}", WORDS, base=tmp_path)

    return run


def is_gone(pid):
    for _ in range(200):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.05)
    return False


@pytest.mark.parametrize(
    "line", ["w[:3]", "w + '\\t' + w[:3]", "w, w[:3]", "w + ',' + w[:3]", "w[:3] + ' \\r'", "'\\ufeff' + w[:3]"]
)
def test_a_line_is_an_analysis_or_word_and_analysis(program, line):
    assert program(f"for w in sys.stdin.read().split(): print({line})\nprint()") == STEMS


def test_words_with_analyses_may_come_in_any_order(program):
    assert program("for w in sys.stdin.read().split()[::-1]: print(w, w[:3], sep='\\t', end='\\n\\n')") == STEMS


def test_blank_lines_tags_and_alternatives(program):
    assert program("print('walk +PAST, walked\\n\\nnull +N')") == {"walked": "walk +PAST, walked", "null": "null +N"}


def test_in_and_out_files(program):
    code = "print('busy'); open(sys.argv[2][2:], 'w').writelines(w[:3] + '\\n' for w in open(sys.argv[1]))"
    assert program(code, "{in} -o{out}") == STEMS


def test_another_format_from_a_program_or_a_file(program, write, analyse, tmp_path):
    output = "^walked/walk<v><past>$\n^किताबें/किताब<n><pl>$\n^null/*null$"
    lemmas = {"walked": "walk", "किताबें": "किताब"}
    assert program(f"print({output!r})", parameters="(format=apertium, use=lemma, timeout=60)") == lemmas
    write("out.txt", output)
    assert analyse("x=out.txt(format=apertium, use=lemma)", WORDS, base=tmp_path) == lemmas


def test_no_shell_reads_the_arguments(program):
    assert program("print(*sys.argv[1:], sep='\\n')", "$HOME '>>' *") == dict(
        zip(STEMS, ["$HOME", ">>", "*"], strict=True)
    )


@pytest.mark.parametrize(
    ("code", "arguments", "problem"),
    [
        ("1 / 0", "", r"exit status 1\nIts standard error ends:(?s:.*)ZeroDivisionError"),
        ("os.kill(os.getpid(), 9)", "", "killed by signal 9"),
        ("print('a'); print('why', file=sys.stderr)", "", r"1 lines for 3 words(?s:.*)why"),
        ("print('a\\n' * 4)", "", "5 lines for 3 words"),
        ("print('walked\\twalk')", "", "1 lines for 3 words"),
        ("while True: sys.stdout.write('a' * 10**6)", "", "wrote over 64 MB"),
        ("while True: sys.stderr.write('a' * 10**6)", "", "wrote over 64 MB"),
        ("sys.stdout.buffer.write(b'a\\n\\xe0\\nb\\n')", "", "no UTF-8 text on line 2"),
        ("pass", "{out}", "did not write its {out} file"),
        ("pass", "| sort", "uses no shell"),
        ("pass", "'open", "no closing quotation"),
    ],
)
def test_failures_name_their_cause(program, code, arguments, problem):
    with pytest.raises(MetError, match=problem) as raised:
        program(code, arguments)
    assert len(str(raised.value)) < 3000


def test_a_hang_is_stopped_with_all_its_children(analyse, write, tmp_path):
    write("hang.sh", "echo stuck >&2; sleep 60 & echo $$ $! > pids; setsid sleep 60 & echo $! >> pids; wait")
    with pytest.raises(MetError, match=r"time limit of 1.5 s(?s:.*)stuck"):
        analyse("cmd(timeout=1.5):sh hang.sh", WORDS, base=tmp_path)
    assert [is_gone(int(pid)) for pid in (tmp_path / "pids").read_text().split()] == [True] * 3


def test_success_leaves_no_child_either(analyse, tmp_path):
    assert len(analyse("cmd:sh -c 'sleep 60 & echo $! > pid; cat'", WORDS, base=tmp_path)) == 3
    assert is_gone(int((tmp_path / "pid").read_text()))


def test_killing_met_kills_the_program(tmp_path):
    code = (
        "from pathlib import Path; from met.analysers.external.programs import *\n"
        "streams = Streams(Path('/dev/null'), Path('o'), Path('e'), Path('r'))\n"
        "run(['sh', '-c', 'echo $$ > pid; kill -9 $PPID; sleep 60'], Path(), streams, 60, 99)"
    )
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=False).returncode == -9
    assert is_gone(int((tmp_path / "pid").read_text()))


@pytest.mark.parametrize("signal", ["INT", "TERM", "KILL"])
def test_a_signal_to_met_ends_even_those_that_left_the_group(write, tmp_path, signal):
    write("stay.sh", f"setsid sleep 60 & echo $$ $! > pids; sleep 1.5; kill -{signal} $PPID; exec sleep 60")
    code = (
        "import signal; from pathlib import Path; from met.analysers.external.programs import *\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "run(['setsid', 'sh', 'stay.sh'], Path(), Streams(Path('/dev/null'), Path('o'), Path('e'), Path('r')), 60, 99)"
    )
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=False, timeout=30).returncode < 0
    assert [is_gone(int(pid)) for pid in (tmp_path / "pids").read_text().split()] == [True] * 2


@pytest.mark.parametrize("name", ["cmd:touch ran", "a=cmd:touch ran", "none >> CMD(timeout=9):touch ran"])
def test_the_name_of_a_folder_or_broken_link_is_never_run(analyse, tmp_path, name):
    """A shell's `*` gives these too."""
    (tmp_path / "folder" / name).mkdir(parents=True)
    (tmp_path / name).symlink_to("gone")
    for base in (tmp_path, tmp_path / "folder"):
        with pytest.raises(MetError):
            analyse(name, WORDS, base=base)
        assert not (base / "ran").exists()


def test_a_data_file_is_never_run(analyse, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("stem.sh", "#!/bin/sh\ntouch ran\n").chmod(0o755)
    write("cmd:touch ran", "walked\twalk\n")
    for given in ("./stem.sh", "cmd:touch ran"):
        with pytest.raises(MetError):
            analyse(given, WORDS)
    assert analyse(Path("cmd:touch ran"), WORDS) == {"walked": "walk"}
    assert not (tmp_path / "ran").exists()


def test_python_files_and_modules(analyse, write, tmp_path, capsys):
    write("code/met_test_helper.py", "def cut(word, size=3):\n    print('noise')\n    return word[:size]\n")
    write("code/mine.py", "from met_test_helper import cut\nstem = cut\n")
    assert analyse("py:code/mine.py:stem", WORDS, base=tmp_path) == STEMS
    assert analyse("py:met_test_helper:cut(size=2)", "walked", base=tmp_path / "code") == {"walked": "wa"}
    write("code/mine.py", "stem = lambda word: [[word[0], '+X'], [word]]\n")
    assert analyse("py:code/mine.py:stem", "we", base=tmp_path) == {"we": "w +X, we"}
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(
    ("code", "problem"),
    [
        ("def stem(:", "SyntaxError"), ("other = 1", "has no attribute 'stem'"), ("stem = 1", "not a function"),
        ("import sys; sys.exit(3)", "SystemExit"), ("stem = int", "failed on 'walked'"), ("stem = len", "gave '6'"),
    ],
)  # fmt: skip
def test_python_failures(analyse, write, tmp_path, code, problem):
    write("bad.py", code)
    with pytest.raises(MetError, match=problem):
        analyse("py:bad.py:stem", WORDS, base=tmp_path)


def test_an_installed_package_adds_an_analyser(analyse, write, tmp_path, monkeypatch, cli, request):
    write("toy-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: toy\nVersion: 1\n")
    write("toy-1.dist-info/entry_points.txt", "[met.analysers]\nchop = met_toy:chop\nbroken = met_absent:x\n")
    write(
        "met_toy.py", "def chop(n, *, skip=0):\n    return lambda lexicon: [w[:int(n)] for w in lexicon.words[skip:]]"
    )
    monkeypatch.syspath_prepend(tmp_path)
    registry.plug_ins.cache_clear()
    request.addfinalizer(registry.plug_ins.cache_clear)
    assert analyse("chop:3", WORDS) == STEMS and Loader().system("chop:3").analyser.recipe is None
    for spec, problem in (("chop:3(skip=1)", "2 analyses for 3 words"), ("chop", "missing"), ("broken", "met_absent")):
        with pytest.raises(MetError, match=problem):
            analyse(spec, WORDS)
    rows = {row["name"]: row for row in cli("analysers", "--format", "json").rows}
    assert rows["chop"]["parameters"] == "skip=0" and "Broken" in rows["broken"]["summary"]
