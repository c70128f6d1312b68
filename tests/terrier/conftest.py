import os
from pathlib import Path

import pytest

from met.collection.load import load_collection
from met.errors import MetError
from met.retrieval.terrier.java import started_pyterrier


@pytest.fixture(scope="session")
def java():
    """PyTerrier, with Terrier running."""
    try:
        return started_pyterrier()
    except MetError as error:
        (pytest.fail if os.environ.get("MET_REQUIRE_ALL") else pytest.skip)(f"no Terrier: {error}")


@pytest.fixture(scope="session")
def data():
    return Path(__file__).parents[2] / "data"


@pytest.fixture(scope="session")
def hindi(data):
    return load_collection(data / "hi")
