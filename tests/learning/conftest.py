import random

import pytest

SUFFIXES = ["", "ak", "im", "ot", "ulu"]


@pytest.fixture
def invented(make_collection):
    """A language of stems with five endings and a prefix. A topic asks for its document's stems in other forms."""
    generator = random.Random(0)
    stems = sorted({"".join(generator.choices("bcdfghjnpqrsvwxyze", k=generator.randint(5, 7))) for _ in range(400)})

    def form(stem):
        return generator.choice(["", "", "", "mi"]) + stem + generator.choice(SUFFIXES)

    own = {f"d{number}": generator.sample(stems, 8) for number in range(150)}
    documents = {docno: " ".join(map(form, generator.choices(each, k=30))) for docno, each in own.items()}
    topics = {f"t{at}": " ".join(map(form, generator.sample(own[f"d{at // 2}"], 2))) for at in range(120)}
    return make_collection(documents, topics, {f"t{at}": {f"d{at // 2}": 1} for at in range(120)})
