"""`python -m met.analysers.lucene` fetches Lucene's jars, and checks that Java starts with them."""

import sys

from met.analysers.lucene.bridge import java_version
from met.analysers.lucene.jars import LUCENE_VERSION
from met.errors import MetError

try:
    java = java_version()
except MetError as error:
    sys.exit(f"error: {error}")
print(f"Lucene {LUCENE_VERSION} is ready, on Java {java}")
