"""A message advises options of the command line. A campaign has keys of its config in their place."""

import re

from met.options import Dataset, Settings

_KEYS = {
    (option.keyword or key).replace("_", "-"): key
    for group in (Settings, Dataset)
    for key, option in group.declared().items()
    if key != "split"  # `met run` has that option too
}
_OF_A_PART = re.compile(r"--(column|encoding) (')?([\w.]+)=((?(2)[^']*|[\w,:.-]*\w))(?(2)')")
# An option is followed by a value where it is advised. Elsewhere the sentence goes on.
_ADVISED = r"\b((?:[Aa]dd|[Uu]se|[Tt]ry|[Gg]ive|with|as in|such as|it:) )"
_VALUE = r"'([^']*)'|(?!is\b|and\b|or\b)([\w,.%-]*[\w%])"
_OPTION = re.compile(rf"(?:{_ADVISED})?--({'|'.join(_KEYS)})(?![\w-])(?(1)(?: (?:{_VALUE}))?)")


def with_config_keys(message: str) -> str:
    """`add --gold-format groups` as `add gold_format = "groups"`. A command within backticks stays as it is."""

    def key(found: re.Match[str]) -> str:
        lead, option, quoted, bare = found.groups()
        value = quoted or bare
        return f'{lead}{_KEYS[option]} = "{value}"' if value else f"{lead or ''}`{_KEYS[option]}`"

    parts = re.split("(`[^`]*`)", message)
    parts[::2] = (_OPTION.sub(key, _OF_A_PART.sub(r'\1.\3 = "\4"', part)) for part in parts[::2])
    return "".join(parts)
