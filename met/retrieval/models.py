"""Weighting models: Terrier 5's formulas, and Lucene's BM25.

A document's score is the sum, over the distinct query terms that it holds, of a query weight times a term score.

A term so common that its idf is negative ranks the documents that hold it below those that lack it, and a stemmer makes
more such terms. So it is left out of its query, unless the model says `negative=keep` or no known term would be left.
"""

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy import log2
from numpy.typing import NDArray
from scipy.sparse import csr_array

from met.analysers.spec import Spec, parse_spec
from met.errors import MetError, one_of

Values = NDArray[np.float64]


Flags = NDArray[np.bool_]
# From terms' document and collection frequencies, and the number of documents: whose idf is negative.
NegativeRule: TypeAlias = Callable[[Values, Values, int], Flags]

NEGATIVE, DROP, KEEP = "negative", "drop", "keep"

DEFAULT_MODEL = "InL2"
_LOG2_E = math.log2(math.e)


def _in_most_documents(df: Values, _cf: Values, documents: int) -> Flags:
    return df > documents / 2


def _outnumbers_documents(_df: Values, cf: Values, documents: int) -> Flags:
    return cf > documents


# Weighting models, then basic models of Terrier's DFRWeightingModel.
NEGATIVE_RULES: dict[str, NegativeRule] = {
    "BM25": _in_most_documents, "DFR_BM25": _in_most_documents, "IFB2": _outnumbers_documents,
    "BM": _in_most_documents, "DFR_BM": _in_most_documents, "IF": _outnumbers_documents,
}  # fmt: skip


def chosen_rule(name: str, given: Mapping[str, Any]) -> tuple[NegativeRule | None, dict[str, Any]]:
    """What leaves terms out under a model with these parameters, if anything does, and the other parameters."""
    choices = [value for key, value in given.items() if key.lower() == NEGATIVE]
    if choices and name not in NEGATIVE_RULES:
        raise MetError(f"{name} has no negative idf, and so no parameter {NEGATIVE}")
    if len(choices) > 1:
        raise MetError(f"{name}'s {NEGATIVE} is given twice")
    keeps = bool(choices) and one_of(f"value of {NEGATIVE}", str(choices[0]), (DROP, KEEP)) == KEEP
    return None if keeps else NEGATIVE_RULES.get(name), {
        key: value for key, value in given.items() if key.lower() != NEGATIVE
    }


def stated(name: str, rule: NegativeRule | None) -> dict[str, str]:
    """The parameter as a model's canonical name shows it."""
    return {NEGATIVE: KEEP} if name in NEGATIVE_RULES and rule is None else {}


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


@dataclass(frozen=True)
class Postings:
    """What a model may know about occurrences of terms in documents. The arrays broadcast together."""

    tf: Values  # the term's count in the document
    length: Values  # the document's length
    df: Values  # documents that hold the term
    cf: Values  # the term's count in the collection
    documents: float
    tokens: float | Values

    @property
    def average_length(self) -> float | Values:
        return self.tokens / self.documents


def _saturation(p: Postings, k1: float, b: float) -> Values:
    return p.tf / (p.tf + k1 * (1 - b + b * p.length / p.average_length))


def _normalised(p: Postings, c: float) -> Values:
    """Divergence from randomness, normalisation 2."""
    return p.tf * log2(1 + c * p.average_length / p.length)


def _rarity(p: Postings, frequency: Values) -> Values:
    return log2((p.documents + 1) / (frequency + 0.5))


def _bernoulli_gain(p: Postings, tfn: Values) -> Values:
    return (p.cf + 1) / (p.df * (tfn + 1))


def _expected_df(p: Postings) -> Values:
    return np.asarray(p.documents * (1 - np.exp(-p.cf / p.documents)))


def _stirling(n: Values, m: Values) -> Values:
    return (m + 0.5) * log2(n / m) + (n - m) * log2(n)


def _relative_frequency(p: Postings) -> Values:
    return np.where(p.tf < p.length, p.tf / p.length, 0.99999)


def _hypergeometric(p: Postings) -> Values:
    surprise = p.tf * log2((p.tf * p.average_length / p.length) * (p.documents / p.cf))
    return surprise + 0.5 * log2(2 * np.pi * p.tf * (1 - _relative_frequency(p)))


def _bm25(p: Postings, k1: float = 1.2, b: float = 0.75, k3: float = 8.0) -> Values:
    return log2((p.documents - p.df + 0.5) / (p.df + 0.5)) * (k1 + 1) * _saturation(p, k1, b)


def _lucene_bm25(p: Postings, k1: float = 1.2, b: float = 0.75) -> Values:
    return np.log(1 + (p.documents - p.df + 0.5) / (p.df + 0.5)) * _saturation(p, k1, b)


def _tf_idf(p: Postings, k1: float = 1.2, b: float = 0.75) -> Values:
    return k1 * _saturation(p, k1, b) * log2(p.documents / p.df + 1)


def _lemur_tf_idf(p: Postings, k1: float = 1.2, b: float = 0.75) -> Values:
    return np.asarray(k1 * _saturation(p, k1, b) * log2(p.documents / p.df) ** 2)


def _in_l2(p: Postings, c: float = 1.0) -> Values:
    tfn = _normalised(p, c)
    return tfn / (tfn + 1) * _rarity(p, p.df)


def _b2(p: Postings, tfn: Values, frequency: Values) -> Values:
    return tfn * _bernoulli_gain(p, tfn) * _rarity(p, frequency)


def _in_b2(p: Postings, c: float = 1.0) -> Values:
    return _b2(p, _normalised(p, c), p.df)


def _in_exp_b2(p: Postings, c: float = 1.0) -> Values:
    return _b2(p, _normalised(p, c), _expected_df(p))


def _in_exp_c2(p: Postings, c: float = 1.0) -> Values:
    return _b2(p, _normalised(p, c) / _LOG2_E, _expected_df(p))


def _if_b2(p: Postings, c: float = 1.0) -> Values:
    return _b2(p, _normalised(p, c), p.cf)


def _bb2(p: Postings, c: float = 1.0) -> Values:
    tfn, total = _normalised(p, c), p.documents + p.cf
    information = _stirling(total - 1, total - tfn - 2) - _stirling(p.cf, p.cf - tfn)
    return _bernoulli_gain(p, tfn) * (information - float(log2(p.documents - 1)) - _LOG2_E)


def _pl2(p: Postings, c: float = 1.0) -> Values:
    tfn, mean = _normalised(p, c), p.cf / p.documents
    return (tfn * log2(tfn / mean) + (mean - tfn) * _LOG2_E + 0.5 * log2(2 * np.pi * tfn)) / (tfn + 1)


def _dph(p: Postings) -> Values:
    return (1 - _relative_frequency(p)) ** 2 / (p.tf + 1) * _hypergeometric(p)


def _dlh13(p: Postings) -> Values:
    return _hypergeometric(p) / (p.tf + 0.5)


def _dfree(p: Postings) -> Values:
    prior, posterior, inverse = p.tf / p.length, (p.tf + 1) / (p.length + 1), p.tokens / p.cf
    step = log2(posterior / prior)
    return p.tf * step * ((p.tf + 1) * log2(posterior * inverse) - p.tf * log2(prior * inverse) + 0.5 * step)


def _dirichlet(p: Postings, mu: float = 2500.0) -> Values:
    return log2(1 + p.tf / (mu * (p.cf / p.tokens))) + log2(mu / (p.length + mu))


def _hiemstra(p: Postings, lam: float = 0.15) -> Values:
    return log2(1 + lam * p.tf * p.tokens / ((1 - lam) * p.cf * p.length))


_FORMULAS: dict[str, Callable[..., Values]] = {
    "BM25": _bm25, "TF_IDF": _tf_idf, "LemurTF_IDF": _lemur_tf_idf, "InL2": _in_l2, "InB2": _in_b2,
    "In_expB2": _in_exp_b2, "In_expC2": _in_exp_c2, "IFB2": _if_b2, "BB2": _bb2, "PL2": _pl2, "DPH": _dph,
    "DLH13": _dlh13, "DFRee": _dfree, "DirichletLM": _dirichlet, "Hiemstra_LM": _hiemstra, "LuceneBM25": _lucene_bm25,
}  # fmt: skip
MODEL_NAMES = tuple(_FORMULAS)
# Terrier's other models, with their parameters.
TERRIER_ONLY: dict[str, dict[str, float]] = {
    "DFR_BM25": {"c": 1.0}, "LGD": {"c": 1.0}, "DLH": {}, "DFIC": {}, "DFIZ": {}, "DFReeKLIM": {}, "Js_KLs": {},
    "XSqrA_M": {}, "CoordinateMatch": {}, "Tf": {}, "Dl": {}, "DFRWeightingModel": {},
}  # fmt: skip
_PARAMETER_ALIASES = {"k_1": "k1", "k_3": "k3", "lambda": "lam"}
_RANGES: dict[str, tuple[str, Callable[[float], bool]]] = {
    "b": ("from 0 to 1", lambda value: 0 <= value <= 1),
    "lam": ("between 0 and 1", lambda value: 0 < value < 1),
    "k3": ("from 0 to a billion", lambda value: 0 <= value <= 1e9),
    "k1": ("from 0 to a billion", lambda value: 0 <= value <= 1e9),
}
_POSITIVE = ("above 0, up to a billion", lambda value: 0 < value <= 1e9)


@dataclass(frozen=True)
class Model:
    name: str
    parameters: Mapping[str, float]  # all of them, defaults included
    leaves_out: NegativeRule | None

    def __str__(self) -> str:
        """The name, with the parameters that are not at their defaults."""
        defaults = defaults_of(self.name)
        own = {key: value for key, value in self.parameters.items() if value != defaults[key]}
        return str(Spec(self.name, None, own | stated(self.name, self.leaves_out)))

    def term_scores(self, postings: Postings) -> Values:
        """May hold NaN or infinities: BB2 does, for a term whose normalised count passes its collection count."""
        with np.errstate(all="ignore"):
            return _FORMULAS[self.name](postings, **self.parameters)

    def query_weights(self, counts: Values, largest: Values) -> Values:
        """From each term's count in its query, and the largest count in that query."""
        if self.name == "LuceneBM25":
            return counts
        if self.name == "DirichletLM":
            return np.ones_like(counts)
        relative = counts / largest
        if self.name == "BM25":
            k3 = self.parameters["k3"]
            return (k3 + 1) * relative / (k3 + relative)
        return relative


def parse_model(text: str) -> Model:
    spec = parse_spec(text)
    if spec.name.lower() in map(str.lower, TERRIER_ONLY):
        raise MetError(f"the native engine lacks {spec.name}: add --engine terrier")
    name = one_of("weighting model", spec.name if spec.argument is None else text, MODEL_NAMES)
    if "qe" in map(str.lower, spec.parameters):
        raise MetError("the native engine does not expand queries: add --engine terrier")
    leaves_out, given = chosen_rule(name, spec.parameters)
    return Model(name, checked_parameters(name, given), leaves_out)


def checked_parameters(name: str, given: Mapping[str, Any], also: Sequence[str] = ()) -> dict[str, float]:
    """All of a model's parameters. `also` names others that the caller has dealt with, for the message."""
    defaults = defaults_of(name)
    if given and not defaults and not also:
        raise MetError(f"{name} has no parameters")
    also = [*also, NEGATIVE] if name in NEGATIVE_RULES else also
    values: dict[str, float] = {}
    for spelt, value in given.items():
        key = one_of(f"parameter of {name}", _PARAMETER_ALIASES.get(spelt.lower(), spelt), [*defaults, *also])
        if key in values:
            raise MetError(f"{name}'s {key} is given twice")
        allowed, holds = _RANGES.get(key, _POSITIVE)
        if type(value) not in (int, float) or not holds(value):
            raise MetError(f"{name}'s {key} must be a number {allowed}, not {value!r}")
        values[key] = float(value)
    return defaults | values


def defaults_of(name: str) -> dict[str, float]:
    if name in TERRIER_ONLY:
        return TERRIER_ONLY[name]
    _, *parameters = inspect.signature(_FORMULAS[name]).parameters.values()
    return {parameter.name: parameter.default for parameter in parameters}
