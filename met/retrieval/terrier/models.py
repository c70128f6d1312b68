"""Terrier's weighting models and query expansion, as met spells them and as Terrier's controls.

Terrier passes over a control that it does not know, so every name is checked here.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from met.analysers.spec import parse_spec, whole_number
from met.errors import MetError, one_of
from met.retrieval import models as negative_idf
from met.retrieval.models import MODEL_NAMES, TERRIER_ONLY, checked_parameters, defaults_of

_COMPOSED = "DFRWeightingModel"
# Without those that score 0 or NaN, or do nothing, unless given further data or parameters.
_COMPONENTS = {
    "basic": ("B", "BM", "Br", "DFR_BM", "IF", "In", "In_exp", "P", "PL"),
    "after": ("B", "L", "LL"),
    "norm": ("0", "2", "2exp", "3", "B"),
}
_EXPANSION_MODELS = ("Bo1", "Bo2", "KL", "BA", "Information", "KLComplete", "KLCorrect")
_FEEDBACK = {"fb_docs": 3, "fb_terms": 10}
_NATIVE_ONLY = "LuceneBM25"
_FIELD_MODELS = ("bm25f", "pl2f", "ml2", "mdl2")
_NAMES = (*(name for name in MODEL_NAMES if name != _NATIVE_ONLY), *TERRIER_ONLY)
_CONTROLS = {
    "BM25": {"k1": "bm25.k_1", "b": "bm25.b", "k3": "bm25.k_3"},
    "TF_IDF": {"k1": "tf_idf.k_1", "b": "tf_idf.b"},
    "LemurTF_IDF": {"k1": "LemurTF_IDF.k_1", "b": "LemurTF_IDF.b"},
    "DirichletLM": {"mu": "dirichletlm.mu"},
    "Hiemstra_LM": {"lam": "hiemstra_lm.lambda"},
}
_DFR_CONTROLS = {"c": "dfr.c"}


@dataclass(frozen=True)
class TerrierModel:
    name: str
    stated: Mapping[str, object]  # the parameters that are not at their defaults
    controls: Mapping[str, str]  # all of them, since Terrier reuses its model objects
    leaves_out: negative_idf.NegativeRule | None

    def __str__(self) -> str:
        settings = ", ".join(f"{key}={value}" for key, value in sorted(self.stated.items()))
        return self.name + (f"({settings})" if settings else "")


def parse_terrier_model(text: str) -> TerrierModel:
    spec = parse_spec(text)
    if spec.name.lower() == _NATIVE_ONLY.lower():
        raise MetError(f"{_NATIVE_ONLY} is not one of Terrier's models. Use BM25, or --engine native")
    if spec.name.lower() in _FIELD_MODELS:
        raise MetError(f"{spec.name} weighs the fields of documents, but met indexes each document as one text")
    name = one_of("Terrier model", spec.name if spec.argument is None else text, _NAMES)
    given = {key.lower(): value for key, value in spec.parameters.items()}
    if len(given) < len(spec.parameters):
        raise MetError(f"a parameter of {name} is given twice")
    expansion = _expansion({key: given.pop(key) for key in ("qe", *_FEEDBACK) if key in given}, name)
    weighting = _component("basic", given) if name == _COMPOSED else name
    leaves_out, given = negative_idf.chosen_rule(weighting, given)
    own, controls = _composed(given) if name == _COMPOSED else _weighting(name, given)
    own |= negative_idf.stated(weighting, leaves_out)
    if expansion:
        controls |= {"qe": "on", "qemodel": str(expansion["qe"])}
        controls |= {f"qe_{key}": str(expansion[key]) for key in _FEEDBACK}
    own |= {key: value for key, value in expansion.items() if value != _FEEDBACK.get(key)}
    return TerrierModel(name, own, controls, leaves_out)


def _weighting(name: str, given: Mapping[str, object]) -> tuple[dict[str, object], dict[str, str]]:
    defaults = defaults_of(name)
    values = checked_parameters(name, given, also=("qe", *_FEEDBACK))
    controls = {_CONTROLS.get(name, _DFR_CONTROLS)[key]: repr(value) for key, value in values.items()}
    return {key: value for key, value in values.items() if value != defaults[key]}, controls | {"wmodel": name}


def _component(key: str, given: Mapping[str, object]) -> str:
    if set(given) - {negative_idf.NEGATIVE} != set(_COMPONENTS):
        raise MetError(f"{_COMPOSED} takes its three components, as in {_COMPOSED}(basic=In, after=L, norm=2)")
    return one_of(f"{key} of {_COMPOSED}", str(given[key]), _COMPONENTS[key])


def _composed(given: Mapping[str, object]) -> tuple[dict[str, object], dict[str, str]]:
    parts = {key: _component(key, given) for key in _COMPONENTS}
    stated: dict[str, object] = {**parts, "norm": repr(parts["norm"])} if parts["norm"] == "2exp" else {**parts}
    return stated, {"wmodel": f"{_COMPOSED}({','.join(parts.values())})"}


def _expansion(given: Mapping[str, object], name: str) -> dict[str, object]:
    if not given:
        return {}
    if "qe" not in given:
        raise MetError(f"{' and '.join(given)} is for query expansion: add qe, as in {name}(qe=Bo1)")
    sizes = {key: whole_number(given.get(key, default), key, most=1000) for key, default in _FEEDBACK.items()}
    return {"qe": one_of("query expansion model", str(given["qe"]), _EXPANSION_MODELS), **sizes}
