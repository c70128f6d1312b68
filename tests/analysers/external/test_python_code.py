"""`py:` systems share no modules of the user's."""

import importlib
import os
import py_compile
import sys

import pytest

import met

EAGER = "from rules import KEEP\ndef stem(word): return word[:KEEP]"
LAYOUTS = {
    "beside": (EAGER, "rules.py"),
    "lazy": ("def stem(word):\n    import rules\n    return word[:rules.KEEP]", "rules.py"),
    "named as one of Python's": (EAGER.replace("rules", "sndhdr"), "sndhdr.py"),
    "package": (EAGER, "rules/__init__.py"),
    "namespace package": (EAGER.replace("rules", "lib.rules"), "lib/rules.py"),
    "added to the path": (f"import sys\nsys.path.append(__file__[:-len('stem.py')] + '../' + __file__.split('/')[-2] + '-lib')\n{EAGER}", "../{}-lib/rules.py"),
}  # fmt: skip


@pytest.fixture
def cats(pets):
    """What each system makes of the word cats."""
    return lambda *systems: [met.analyse(pets, each).set_index("word")["analysis"]["cats"] for each in systems]


@pytest.fixture
def version(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def make(name, keep, layout="beside"):
        code, rules = LAYOUTS[layout]
        write(f"{name}/stem.py", code)
        write(f"{name}/{rules.format(name)}", f"KEEP = {keep}")
        return f"py:{name}/stem.py:stem"

    return make


@pytest.mark.parametrize("layout", LAYOUTS)
def test_two_versions_with_helpers_of_one_name(version, cats, pets, layout):
    path, first, second = list(sys.path), version("v1", 3, layout), version("v2", 1, layout)
    scores = met.score(pets, first, second, f"{first} >> {second}", "trunc:3", "trunc:1")["signature"]
    assert list(scores[:3]) == [scores[3], scores[4], scores[4]]
    assert cats(version("v1", 2, layout)) == ["ca"]
    assert sys.path == path
    assert not {"rules", "lib", "lib.rules"} & set(sys.modules)


def test_a_missing_helper_is_not_borrowed(version, cats, write):
    write("v2/stem.py", EAGER)
    with pytest.raises(met.MetError, match="No module named 'rules'"):
        cats(version("v1", 3), "py:v2/stem.py:stem")


def test_the_module_form_sees_edits_that_bytecode_hides(version, cats, tmp_path, monkeypatch):
    version("v1", 3)
    monkeypatch.chdir(tmp_path / "v1")
    assert cats("py:stem:stem") == ["cat"]
    py_compile.compile("rules.py")
    then = (tmp_path / "v1/rules.py").stat()
    version("v1", 2)
    os.utime("rules.py", ns=(then.st_atime_ns, then.st_mtime_ns))
    assert cats("py:stem:stem", "py:stem.py:stem") == ["ca", "ca"]


def test_the_callers_own_import_is_neither_used_nor_lost(version, cats, tmp_path, monkeypatch):
    version("v1", 3)
    monkeypatch.syspath_prepend(tmp_path / "v1")
    mine = importlib.import_module("rules")
    try:
        assert cats(version("v2", 1), version("v1", 2)) == ["c", "ca"]
    finally:
        assert sys.modules.pop("rules") is mine


def test_a_library_is_imported_once_and_yields_to_a_helper_of_its_name(version, cats, write, tmp_path, monkeypatch):
    write("site/rules-1.0.dist-info/METADATA", "Name: rules")
    write("site/rules.py", "KEEP = 3\nopen('imports.log', 'a').write('x')")
    write("user/stem.py", EAGER)
    monkeypatch.syspath_prepend(tmp_path / "site")
    try:
        assert cats("py:user/stem.py:stem", version("v2", 1), "py:user/stem.py:stem") == ["cat", "c", "cat"]
    finally:
        del sys.modules["rules"]
    assert (tmp_path / "imports.log").read_text() == "x"


def test_a_retriever_keeps_the_code_that_it_began_with(version, pets):
    pytest.importorskip("pyterrier")
    retriever = met.retriever(pets, version("v1", 3, "lazy"))
    version("v1", 9, "lazy")
    assert list(retriever.search("catalogue")["docno"]) == ["d1"]


def test_a_retriever_can_be_sent_to_another_process(version, pets):
    pytest.importorskip("pyterrier")
    cloudpickle = pytest.importorskip("cloudpickle")
    copy = cloudpickle.loads(cloudpickle.dumps(met.retriever(pets, version("v1", 3))))
    assert list(copy.search("catalogue")["docno"]) == ["d1"]


def test_code_that_changes_folder_moves_no_other_system_or_output(write, tmp_path, monkeypatch, pets):
    monkeypatch.chdir(tmp_path)
    write("a/s.py", "import os\nos.chdir(os.path.dirname(__file__))\ndef f(w): return w[:len(open('keep').read())]")
    write("a/keep", "xx")
    for folder, keep in ((".", 3), ("a", 1)):
        write(f"{folder}/b.tsv", "".join(f"{word}\t{word[:keep]}\n" for word in met.terms(pets)["word"]))
    systems = ["py:a/s.py:f", "b.tsv", "trunc:2", "trunc:3"]
    signatures = list(met.score(pets, *systems, out="out")["signature"])
    assert signatures[:2] == signatures[2:]
    assert (tmp_path / "out/scores.tsv").exists()
    assert not (tmp_path / "a/out").exists()
