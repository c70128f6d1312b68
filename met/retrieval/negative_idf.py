"""Query terms so common that their idf is negative.

Such a term ranks the documents that hold it below those that lack it, and a stemmer makes more of them. So it is left
out of its query, unless the model says `negative=keep` or no term that the collection knows would be left.
"""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from met.analysers.spec import Spec, parse_spec
from met.errors import MetError, one_of

Values = NDArray[np.float64]
Flags = NDArray[np.bool_]
# From terms' document and collection frequencies, and the number of documents: whose idf is negative.
Rule: TypeAlias = Callable[[Values, Values, int], Flags]

PARAMETER, DROP, KEEP = "negative", "drop", "keep"


def _in_most_documents(df: Values, _cf: Values, documents: int) -> Flags:
    return df > documents / 2


def _outnumbers_documents(_df: Values, cf: Values, documents: int) -> Flags:
    return cf > documents


# Weighting models, then basic models of Terrier's DFRWeightingModel.
RULES: dict[str, Rule] = {
    "BM25": _in_most_documents, "DFR_BM25": _in_most_documents, "IFB2": _outnumbers_documents,
    "BM": _in_most_documents, "DFR_BM": _in_most_documents, "IF": _outnumbers_documents,
}  # fmt: skip


def chosen_rule(name: str, given: Mapping[str, Any]) -> tuple[Rule | None, dict[str, Any]]:
    """What leaves terms out under a model with these parameters, if anything does, and the other parameters."""
    choices = [value for key, value in given.items() if key.lower() == PARAMETER]
    if choices and name not in RULES:
        raise MetError(f"{name} has no negative idf, and so no parameter {PARAMETER}")
    if len(choices) > 1:
        raise MetError(f"{name}'s {PARAMETER} is given twice")
    keeps = bool(choices) and one_of(f"value of {PARAMETER}", str(choices[0]), (DROP, KEEP)) == KEEP
    return None if keeps else RULES.get(name), {key: value for key, value in given.items() if key.lower() != PARAMETER}


def stated(name: str, rule: Rule | None) -> dict[str, str]:
    """The parameter as a model's canonical name shows it."""
    return {PARAMETER: KEEP} if name in RULES and rule is None else {}


def name_keeping(model: str) -> str:
    """The canonical name of this model when it leaves no term out."""
    spec = parse_spec(model)
    keeping = stated(str(spec.parameters.get("basic", spec.name)), None)
    return str(Spec(spec.name, None, spec.parameters | keeping)) if keeping else model


def without_negative(queries: csr_array, is_negative: Flags, is_known: Flags) -> csr_array:
    """Of a topics x terms matrix. Unknown terms stay, as they bear on the others' weights."""
    has_other_terms = queries @ (is_known & ~is_negative) > 0
    kept = queries.copy()
    kept.data[is_negative[kept.indices] & np.repeat(has_other_terms, np.diff(kept.indptr))] = 0
    kept.eliminate_zeros()
    return kept
