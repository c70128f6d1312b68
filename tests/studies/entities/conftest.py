import pytest


@pytest.fixture
def bio(write):
    """Write sentences given as `Anna/B-PER sleeps`, where a bare word is O."""

    def write_bio(name, *sentences):
        blocks = []
        for sentence in sentences:
            tokens = (token.partition("/") for token in sentence.split())
            blocks.append("".join(f"{form}\t{tags.replace('/', chr(9)) or 'O'}\n" for form, _, tags in tokens))
        return write(name, "\n".join(blocks))

    return write_bio
