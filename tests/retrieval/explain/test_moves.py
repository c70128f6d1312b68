import met
from met._util.parallel import workers
from met.retrieval.explain import bounds


def test_several_processes_find_the_same_edits(monkeypatch):
    alone = met.explain("data/hi", "trunc:3", table="merges")
    monkeypatch.setattr(bounds, "_TRIALS_WORTH_PROCESSES", 0)
    with workers(jobs=2):
        assert met.explain("data/hi", "trunc:3", table="merges").equals(alone)
    assert len(alone) > 5
