"""A message advises options of the command line. A campaign has keys of its config in their place."""

import re

_KEYS = {"gold-format": "gold_format", "level": "gold_level", "mapping": "gold_mapping", "lang": "lang"}
_OF_A_PART = re.compile(r"--(column|encoding) (')?([\w.]+)=((?(2)[^']*|[\w,:.-]*\w))(?(2)')")
_OF_A_DATASET = re.compile(rf"--({'|'.join(_KEYS)})\b(?: (?!is\b)([\w-]+))?")


def with_config_keys(message: str) -> str:
    """`add --gold-format groups` as `add gold_format = "groups"`."""
    message = _OF_A_PART.sub(r'\1.\3 = "\4"', message)
    return _OF_A_DATASET.sub(lambda found: _KEYS[found[1]] + (f' = "{found[2]}"' if found[2] else ""), message)
