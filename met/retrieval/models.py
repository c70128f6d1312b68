"""Weighting models: Terrier 5's formulas, and Lucene's BM25.

A document's score is the sum, over the distinct query terms that it holds, of a query weight times a term score.

A term so common that its idf is negative ranks the documents that hold it below those that lack it, and a stemmer makes
more such terms. So it is left out of its query, unless the model says `negative=keep` or no known term would be left.
"""

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy import log2
from numpy.typing import NDArray
from scipy.sparse import csr_array

from met.analysers.spec import Spec, parse_spec
from met.errors import MetError, one_of

Values = NDArray[np.float64]
Flags = NDArray[np.bool_]
# From terms' document and collection frequencies, and the number of documents: whose idf is negative.
type NegativeRule = Callable[[Values, Values, int], Flags]

NEGATIVE, DROP, KEEP = "negative", "drop", "keep"
_LOG2_E = math.log2(math.e)
_DFR = {"c": "dfr.c"}
_PARAMETER_ALIASES = {"k_1": "k1", "k_3": "k3", "lambda": "lam"}
_RANGES: dict[str, tuple[str, Callable[[float], bool]]] = {
    "b": ("from 0 to 1", lambda value: 0 <= value <= 1),
    "lam": ("between 0 and 1", lambda value: 0 < value < 1),
    "k3": ("from 0 to a billion", lambda value: 0 <= value <= 1e9),
    "k1": ("from 0 to a billion", lambda value: 0 <= value <= 1e9),
}
_POSITIVE = ("above 0, up to a billion", lambda value: 0 < value <= 1e9)


@dataclass(frozen=True)
class Totals:
    """Of one field of all documents."""

    documents: float
    tokens: float  # the sum of the lengths
    empty: float  # documents without a token
    stacked: float  # tokens that the lengths leave out

    @classmethod
    def of(cls, lengths: Values, stacked: int) -> Totals:
        return cls(float(len(lengths)), float(lengths.sum()), float(np.count_nonzero(lengths == 0)), float(stacked))


@dataclass(frozen=True)
class Postings(Totals):
    """What a model may know about occurrences of terms in documents. The arrays broadcast together."""

    tf: Values  # the term's count in the document
    length: Values  # the document's length
    df: Values  # documents that hold the term
    cf: Values  # the term's count in the collection

    @property
    def average_length(self) -> float:
        return self.tokens / self.documents


def _relative(counts: Values, largest: Values, _parameters: Mapping[str, float]) -> Values:
    return counts / largest


def _saturating(counts: Values, largest: Values, parameters: Mapping[str, float]) -> Values:
    return (parameters["k3"] + 1) * (counts / largest) / (parameters["k3"] + counts / largest)


def _as_counted(counts: Values, _largest: Values, _parameters: Mapping[str, float]) -> Values:
    return counts


def _once(counts: Values, _largest: Values, _parameters: Mapping[str, float]) -> Values:
    return np.ones_like(counts)


def in_most_documents(df: Values, _cf: Values, documents: int) -> Flags:
    return df > documents / 2


def outnumbers_documents(_df: Values, cf: Values, documents: int) -> Flags:
    return cf > documents


@dataclass(frozen=True)
class Formula:
    """All that there is to know of a weighting model."""

    name: str
    term_score: Callable[..., Values] | None = None  # None if only Terrier has it
    defaults: Mapping[str, float] = field(default_factory=dict)
    # From each term's count in its query, the largest count in that query, and the parameters.
    query_weights: Callable[[Values, Values, Mapping[str, float]], Values] = _relative
    negative: NegativeRule | None = None
    terrier: Mapping[str, str] | None = None  # Terrier's control for each parameter; None if Terrier lacks the model
    often_undefined: bool = False  # as BB2 is, for a term whose normalised count passes its collection count

    def parameters(self, given: Mapping[str, Any], also: Sequence[str] = ()) -> dict[str, float]:
        """All of them. `also` names others that the caller has dealt with, for the message."""
        if given and not self.defaults and not also:
            raise MetError(f"{self.name} has no parameters")
        known = [*self.defaults, *also, NEGATIVE] if self.negative else [*self.defaults, *also]
        values: dict[str, float] = {}
        for spelt, value in given.items():
            key = one_of(f"parameter of {self.name}", _PARAMETER_ALIASES.get(spelt.lower(), spelt), known)
            if key in values:
                raise MetError(f"{self.name}'s {key} is given twice")
            allowed, holds = _RANGES.get(key, _POSITIVE)
            if type(value) not in (int, float) or not holds(value):
                raise MetError(f"{self.name}'s {key} must be a number {allowed}, not {value!r}")
            values[key] = float(value)
        return {**self.defaults, **values}

    def chosen_rule(self, given: Mapping[str, Any]) -> tuple[NegativeRule | None, dict[str, Any]]:
        """What leaves terms out under these parameters, if anything does, and the other parameters."""
        choices = [value for key, value in given.items() if key.lower() == NEGATIVE]
        if choices and not self.negative:
            raise MetError(f"{self.name} has no negative idf, and so no parameter {NEGATIVE}")
        if len(choices) > 1:
            raise MetError(f"{self.name}'s {NEGATIVE} is given twice")
        keeps = bool(choices) and one_of(f"value of {NEGATIVE}", str(choices[0]), (DROP, KEEP)) == KEEP
        return None if keeps else self.negative, {key: value for key, value in given.items() if key.lower() != NEGATIVE}

    def stated(self, parameters: Mapping[str, float], leaves_out: NegativeRule | None) -> dict[str, object]:
        """The parameters that a canonical name shows: those that are not at their defaults."""
        stated: dict[str, object] = {key: value for key, value in parameters.items() if value != self.defaults[key]}
        return stated | ({NEGATIVE: KEEP} if self.negative and not leaves_out else {})


FORMULAS: dict[str, Formula] = {}


def formula[TermScore: Callable[..., Values]](name: str, **traits: Any) -> Callable[[TermScore], TermScore]:
    """Makes a term's score a model. The function's keywords are the model's parameters."""

    def register(term_score: TermScore) -> TermScore:
        _, *parameters = inspect.signature(term_score).parameters.values()
        FORMULAS[name] = Formula(name, term_score, {each.name: each.default for each in parameters}, **traits)
        return term_score

    return register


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
    return np.asarray((m + 0.5) * log2(n / m) + (n - m) * log2(n))


def _relative_frequency(p: Postings) -> Values:
    return np.where(p.tf < p.length, p.tf / p.length, 0.99999)


def _hypergeometric(p: Postings) -> Values:
    surprise = p.tf * log2((p.tf * p.average_length / p.length) * (p.documents / p.cf))
    return np.asarray(surprise + 0.5 * log2(2 * np.pi * p.tf * (1 - _relative_frequency(p))))


@formula(
    "BM25",
    query_weights=_saturating,
    negative=in_most_documents,
    terrier={"k1": "bm25.k_1", "b": "bm25.b", "k3": "bm25.k_3"},
)
def _bm25(p: Postings, k1: float = 1.2, b: float = 0.75, k3: float = 8.0) -> Values:
    return log2((p.documents - p.df + 0.5) / (p.df + 0.5)) * (k1 + 1) * _saturation(p, k1, b)


@formula("LuceneBM25", query_weights=_as_counted)
def _lucene_bm25(p: Postings, k1: float = 1.2, b: float = 0.75) -> Values:
    """In float32, and in Lucene's order of operations, so that the same documents tie."""
    single, filled = np.float32, max(p.documents - p.empty, 1)
    idf = np.log(1 + (filled - p.df + 0.5) / (p.df + 0.5)).astype(single)
    relative = single(b) * _as_stored(p.length).astype(single) / single((p.tokens + p.stacked) / filled)
    inverse = 1 / (single(k1) * (1 - single(b) + relative))
    return np.asarray(idf - idf / (1 + p.tf.astype(single) * inverse), dtype=np.float64)


def _as_stored(length: Values) -> Values:
    """Lucene keeps a length in one byte. Of what exceeds 24, only the top four bits stay."""
    excess = np.maximum(length - 24, 0)
    return np.asarray(length - excess + (excess.view(np.int64) & -(1 << 49)).view(np.float64))


@formula("TF_IDF", terrier={"k1": "tf_idf.k_1", "b": "tf_idf.b"})
def _tf_idf(p: Postings, k1: float = 1.2, b: float = 0.75) -> Values:
    return k1 * _saturation(p, k1, b) * log2(p.documents / p.df + 1)


@formula("LemurTF_IDF", terrier={"k1": "LemurTF_IDF.k_1", "b": "LemurTF_IDF.b"})
def _lemur_tf_idf(p: Postings, k1: float = 1.2, b: float = 0.75) -> Values:
    return np.asarray(k1 * _saturation(p, k1, b) * log2(p.documents / p.df) ** 2)


@formula("InL2", terrier=_DFR)
def _in_l2(p: Postings, c: float = 1.0) -> Values:
    tfn = _normalised(p, c)
    return tfn / (tfn + 1) * _rarity(p, p.df)


def _b2(p: Postings, tfn: Values, frequency: Values) -> Values:
    return tfn * _bernoulli_gain(p, tfn) * _rarity(p, frequency)


@formula("InB2", terrier=_DFR)
def _in_b2(p: Postings, c: float = 1.0) -> Values:
    return _b2(p, _normalised(p, c), p.df)


@formula("In_expB2", terrier=_DFR)
def _in_exp_b2(p: Postings, c: float = 1.0) -> Values:
    return _b2(p, _normalised(p, c), _expected_df(p))


@formula("In_expC2", terrier=_DFR)
def _in_exp_c2(p: Postings, c: float = 1.0) -> Values:
    return _b2(p, _normalised(p, c) / _LOG2_E, _expected_df(p))


@formula("IFB2", negative=outnumbers_documents, terrier=_DFR)
def _if_b2(p: Postings, c: float = 1.0) -> Values:
    return _b2(p, _normalised(p, c), p.cf)


@formula("BB2", often_undefined=True, terrier=_DFR)
def _bb2(p: Postings, c: float = 1.0) -> Values:
    tfn, total = _normalised(p, c), p.documents + p.cf
    information = _stirling(total - 1, total - tfn - 2) - _stirling(p.cf, p.cf - tfn)
    return _bernoulli_gain(p, tfn) * (information - float(log2(p.documents - 1)) - _LOG2_E)


@formula("PL2", terrier=_DFR)
def _pl2(p: Postings, c: float = 1.0) -> Values:
    tfn, mean = _normalised(p, c), p.cf / p.documents
    return np.asarray((tfn * log2(tfn / mean) + (mean - tfn) * _LOG2_E + 0.5 * log2(2 * np.pi * tfn)) / (tfn + 1))


@formula("DPH", terrier={})
def _dph(p: Postings) -> Values:
    return (1 - _relative_frequency(p)) ** 2 / (p.tf + 1) * _hypergeometric(p)


@formula("DLH13", terrier={})
def _dlh13(p: Postings) -> Values:
    return _hypergeometric(p) / (p.tf + 0.5)


@formula("DFRee", terrier={})
def _dfree(p: Postings) -> Values:
    prior, posterior, inverse = p.tf / p.length, (p.tf + 1) / (p.length + 1), p.tokens / p.cf
    step = log2(posterior / prior)
    return np.asarray(
        p.tf * step * ((p.tf + 1) * log2(posterior * inverse) - p.tf * log2(prior * inverse) + 0.5 * step)
    )


@formula("DirichletLM", query_weights=_once, terrier={"mu": "dirichletlm.mu"})
def _dirichlet(p: Postings, mu: float = 2500.0) -> Values:
    return log2(1 + p.tf / (mu * (p.cf / p.tokens))) + log2(mu / (p.length + mu))


@formula("Hiemstra_LM", terrier={"lam": "hiemstra_lm.lambda"})
def _hiemstra(p: Postings, lam: float = 0.15) -> Values:
    return log2(1 + lam * p.tf * p.tokens / ((1 - lam) * p.cf * p.length))


_ONLY_IN_TERRIER = (
    Formula("DFR_BM25", defaults={"c": 1.0}, negative=in_most_documents, terrier=_DFR),
    Formula("LGD", defaults={"c": 1.0}, terrier=_DFR),
    *(Formula(name, terrier={}) for name in ("DLH", "DFIC", "DFIZ", "DFReeKLIM", "Js_KLs", "XSqrA_M")),
    *(Formula(name, terrier={}) for name in ("CoordinateMatch", "Tf", "Dl", "DFRWeightingModel")),
)
FORMULAS |= {each.name: each for each in _ONLY_IN_TERRIER}


@dataclass(frozen=True)
class Model:
    """A formula with its parameters, for the native engine."""

    formula: Formula
    parameters: Mapping[str, float]  # all of them, defaults included
    leaves_out: NegativeRule | None

    def __str__(self) -> str:
        return str(Spec(self.formula.name, None, self.formula.stated(self.parameters, self.leaves_out)))

    def term_scores(self, postings: Postings) -> Values:
        """May hold NaN or infinities."""
        assert self.formula.term_score
        with np.errstate(all="ignore"):
            return self.formula.term_score(postings, **self.parameters)

    def query_weights(self, counts: Values, largest: Values) -> Values:
        return self.formula.query_weights(counts, largest, self.parameters)


class NotNative(MetError):
    """Only Terrier has the model."""


def parse_model(text: str) -> Model:
    spec = parse_spec(text)
    if any(each.name.lower() == spec.name.lower() and not each.term_score for each in FORMULAS.values()):
        raise NotNative(f"the native engine lacks {spec.name}: add --engine terrier")
    native = [name for name, each in FORMULAS.items() if each.term_score]
    found = FORMULAS[one_of("weighting model", spec.name if spec.argument is None else text, native)]
    if "qe" in map(str.lower, spec.parameters):
        raise NotNative("the native engine does not expand queries: add --engine terrier")
    leaves_out, given = found.chosen_rule(spec.parameters)
    return Model(found, found.parameters(given), leaves_out)


def without_negative(queries: csr_array, is_negative: Flags, is_known: Flags) -> csr_array:
    """Of a topics x terms matrix. Unknown terms stay, as they bear on the others' weights."""
    has_other_terms = queries @ (is_known & ~is_negative) > 0
    kept = queries.copy()
    kept.data[is_negative[kept.indices] & np.repeat(has_other_terms, np.diff(kept.indptr))] = 0
    kept.eliminate_zeros()
    return kept
