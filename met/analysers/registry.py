"""The built-in analysers by name. Each is imported only when a spec asks for it."""

import inspect
from pkgutil import resolve_name

from met.analysers.spec import Spec
from met.analyses import Analyser
from met.errors import MetError

# A factory takes the spec's argument by position, and its parameters by keyword.
BUILT_IN = {
    "none": "met.analysers.none:none",
    "trunc": "met.analysers.truncation:trunc",
    "ngram": "met.analysers.ngrams:ngram",
    "snowball": "met.analysers.snowball:snowball",
}


def build(spec: Spec) -> Analyser:
    factory = resolve_name(BUILT_IN[spec.name])
    arguments = [] if spec.argument is None else [spec.argument]
    try:
        inspect.signature(factory).bind(*arguments, **spec.parameters)
    except TypeError as error:
        raise MetError(f"{spec}: {error}") from error
    analyser: Analyser = factory(*arguments, **spec.parameters)
    return analyser
