"""Terrier's weighting models and query expansion, as met spells them and as Terrier's controls.

Terrier passes over a control that it does not know, so every name is checked here.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from met.analysers.spec import Spec, parse_spec, whole_number
from met.errors import MetError, one_of
from met.retrieval.models import (
    FORMULAS,
    KEEP,
    NEGATIVE,
    Formula,
    NegativeRule,
    in_most_documents,
    outnumbers_documents,
)

_COMPOSED = "DFRWeightingModel"
# Without those that score 0 or NaN, or do nothing, unless given further data or parameters.
_COMPONENTS = {
    "basic": ("B", "BM", "Br", "DFR_BM", "IF", "In", "In_exp", "P", "PL"),
    "after": ("B", "L", "LL"),
    "norm": ("0", "2", "2exp", "3", "B"),
}
_EXPANSION_MODELS = ("Bo1", "Bo2", "KL", "BA", "Information", "KLComplete", "KLCorrect")
_FEEDBACK = {"fb_docs": 3, "fb_terms": 10}
_NEGATIVE_BASICS = {"BM": in_most_documents, "DFR_BM": in_most_documents, "IF": outnumbers_documents}
_FIELD_MODELS = ("bm25f", "pl2f", "ml2", "mdl2")


@dataclass(frozen=True)
class TerrierModel:
    formula: Formula
    stated: Mapping[str, object]  # the parameters that are not at their defaults
    controls: Mapping[str, str]  # all of them, since Terrier reuses its model objects
    leaves_out: NegativeRule | None

    def __str__(self) -> str:
        settings = ", ".join(f"{key}={value}" for key, value in sorted(self.stated.items()))
        return self.formula.name + (f"({settings})" if settings else "")


def parse_terrier_model(text: str) -> TerrierModel:
    spec = parse_spec(text)
    if any(each.name.lower() == spec.name.lower() and each.terrier is None for each in FORMULAS.values()):
        raise MetError(f"{spec.name} is not one of Terrier's models. Use --engine native")
    if spec.name.lower() in _FIELD_MODELS:
        raise MetError(f"{spec.name} weighs the fields of documents, but met indexes each document as one text")
    known = [name for name, each in FORMULAS.items() if each.terrier is not None]
    name = one_of("Terrier model", spec.name if spec.argument is None else text, known)
    given = {key.lower(): value for key, value in spec.parameters.items()}
    if len(given) < len(spec.parameters):
        raise MetError(f"a parameter of {name} is given twice")
    expansion = _expansion({key: given.pop(key) for key in ("qe", *_FEEDBACK) if key in given}, name)
    formula = _basic(_component("basic", given)) if name == _COMPOSED else FORMULAS[name]
    leaves_out, given = formula.chosen_rule(given)
    own, controls = _composed(given) if name == _COMPOSED else _weighting(formula, given)
    own |= formula.stated({}, leaves_out)
    if expansion:
        controls |= {"qe": "on", "qemodel": str(expansion["qe"])}
        controls |= {f"qe_{key}": str(expansion[key]) for key in _FEEDBACK}
    own |= {key: value for key, value in expansion.items() if value != _FEEDBACK.get(key)}
    return TerrierModel(FORMULAS[name], own, controls, leaves_out)


def name_keeping(model: str) -> str:
    """The canonical name of this model when it leaves no term out."""
    spec = parse_spec(model)
    formula = _basic(str(spec.parameters.get("basic"))) if spec.name == _COMPOSED else FORMULAS.get(spec.name)
    return str(Spec(spec.name, None, spec.parameters | {NEGATIVE: KEEP})) if formula and formula.negative else model


def _basic(name: str) -> Formula:
    return Formula(name, negative=_NEGATIVE_BASICS.get(name))


def _weighting(formula: Formula, given: Mapping[str, object]) -> tuple[dict[str, object], dict[str, str]]:
    assert formula.terrier is not None
    values = formula.parameters(given, also=("qe", *_FEEDBACK))
    controls = {formula.terrier[key]: repr(value) for key, value in values.items()}
    return formula.stated(values, formula.negative), controls | {"wmodel": formula.name}


def _component(key: str, given: Mapping[str, object]) -> str:
    if set(given) - {NEGATIVE} != set(_COMPONENTS):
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
