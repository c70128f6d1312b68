"""The chain of filters as the settings of an OpenSearch or Elasticsearch index, and as a Solr field type."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any
from xml.etree import ElementTree

from met.exporting.characters import escaped
from met.exporting.export import Export
from met.exporting.filters import (
    WORD_PATTERN,
    Filter,
    LookUp,
    LowerCase,
    MapCharacters,
    Replace,
    Stop,
    char_filters,
    token_filters,
    unwritable,
)
from met.limits import MEGABYTE

INLINE_BYTES = 10 * MEGABYTE  # an index's settings are part of the cluster's state, which every node holds
_OPENSEARCH_SYNTAX = (",", "=>", "${")


def opensearch_files(export: Export) -> dict[str, str]:
    """The body of a request that creates an index, and the dictionary if it is too large for that."""
    before, after = (
        {f"{export.name}_{name}": _in_opensearch(each, export) for name, each in _numbered(filters)}
        for filters in (char_filters(export), token_filters(export))
    )
    lists, dictionary = {}, after.get(f"{export.name}_dictionary", {})
    if len((text := _lines(dictionary.get("rules", ()))).encode()) > INLINE_BYTES:
        del dictionary["rules"]
        dictionary["rules_path"] = file = f"analysis/{export.name}.txt"
        lists[file] = text
    tokeniser = f"{export.name}_words"
    analyser = {"type": "custom", "char_filter": list(before), "tokenizer": tokeniser, "filter": list(after)}
    analysis = {
        "analyzer": {export.name: analyser},
        "tokenizer": {tokeniser: {"type": "pattern", "pattern": WORD_PATTERN, "group": 0}},
        "filter": after,
        "char_filter": before,
    }
    body = json.dumps({"settings": {"analysis": analysis}}, ensure_ascii=False, indent=2)
    return {f"{export.name}.json": f"{body}\n", **lists}


def _in_opensearch(step: Filter, export: Export) -> dict[str, Any]:
    match step:
        case Replace():
            return {"type": "pattern_replace", "pattern": step.pattern, "replacement": step.replacement}
        case MapCharacters():
            return {"type": "mapping", "mappings": [f"{escaped(a)} => {escaped(b)}" for a, b in step.mapping.items()]}
        case LowerCase():
            return {"type": "lowercase"}
        case Stop():
            return {"type": "stop", "stopwords": step.words}
        case LookUp():
            return {"type": "stemmer_override", "rules": list(_override_rules(step, export))}


def _override_rules(step: LookUp, export: Export) -> Iterator[str]:
    """One for each term, with all its words. Their syntax has no escapes."""
    by_term = defaultdict(list)
    for word, term in step.terms.items():
        by_term[term].append(word)
    for term, words in by_term.items():
        if part := next(filter(term.__contains__, _OPENSEARCH_SYNTAX), None):
            raise unwritable(export, words[0], term, part)
        yield f"{', '.join(words)} => {term}"


def solr_files(export: Export) -> dict[str, str]:
    """The field type, and in a folder of its name the lists that it reads."""
    field_type = ElementTree.Element("fieldType", name=export.name, positionIncrementGap="100")
    field_type.set("class", "solr.TextField")
    analyser, lists = ElementTree.SubElement(field_type, "analyzer"), {}

    def add(tag: str, filters: Sequence[Filter]) -> None:
        for name, step in _numbered(filters):
            file = f"{export.name}/{name}.txt"
            attributes, lines = _in_solr(step, file)
            ElementTree.SubElement(analyser, tag, attributes)
            if text := _lines(lines):
                lists[file] = text

    add("charFilter", char_filters(export))
    ElementTree.SubElement(analyser, "tokenizer", name="pattern", pattern=WORD_PATTERN, group="0")
    add("filter", token_filters(export))
    ElementTree.indent(field_type)
    return {f"{export.name}.xml": ElementTree.tostring(field_type, encoding="unicode") + "\n", **lists}


def _in_solr(step: Filter, file: str) -> tuple[dict[str, str], Iterable[str]]:
    """Its attributes, and the lines of its file."""
    match step:
        case Replace():
            return {"name": "patternReplace", "pattern": step.pattern, "replacement": step.replacement}, ()
        case MapCharacters():
            lines = [f'"{escaped(a)}" => "{escaped(b)}"' for a, b in step.mapping.items()]
            return {"name": "mapping", "mapping": file}, lines
        case LowerCase():
            return {"name": "lowercase"}, ()
        case Stop():
            return {"name": "stop", "words": file}, step.words
        case LookUp():
            return {"name": "stemmerOverride", "dictionary": file}, map("\t".join, step.terms.items())


def _numbered(filters: Sequence[Filter]) -> Iterator[tuple[str, Filter]]:
    """With names that differ."""
    uses: dict[str, int] = defaultdict(int)
    for each in filters:
        uses[each.name] += 1
        yield each.name if uses[each.name] == 1 else f"{each.name}_{uses[each.name]}", each


def _lines(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)
