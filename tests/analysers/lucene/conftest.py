import pytest

from met.analysers.systems import Loader


@pytest.fixture
def load(lucene, tmp_path):
    """The analyser of `lucene:CHAIN`, with word lists in the test's folder."""
    return lambda chain: Loader(base=tmp_path).system(f"lucene:{chain}").analyser
