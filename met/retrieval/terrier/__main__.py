"""`python -m met.retrieval.terrier` fetches Terrier's jars, and checks that they start."""

import sys

from met.errors import MetError
from met.retrieval.terrier.java import TERRIER_VERSION, started_pyterrier

try:
    started_pyterrier()
except MetError as error:
    sys.exit(f"error: {error}")
print(f"Terrier {TERRIER_VERSION} is ready")
