import pytest


@pytest.fixture
def conllu(write):
    """Write one sentence from lines such as `1 der DET Case=Nom` and `2-3 im`."""

    def write_conllu(name, *lines):
        rows = ([*line.split(), "_", "_"][:4] for line in lines)
        text = "".join(f"{id}\t{form}\t_\t{pos}\t{pos.lower()}\t{feats}\t_\t_\t_\t_\n" for id, form, pos, feats in rows)
        return write(name, text + "\n")

    return write_conllu
