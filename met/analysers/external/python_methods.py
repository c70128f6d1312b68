"""What the last part of `py:module:name` names: a function, an object's method, or a class's, as in `Stemmer.stem`."""

import functools
import inspect
from annotationlib import Format
from collections.abc import Callable, Mapping
from types import ClassMethodDescriptorType, FunctionType
from typing import Any

from met.errors import MetError, quote


def function_in(module: object, path: str, keywords: Mapping[str, Any], name: str) -> Callable[[str], Any]:
    """A class is instantiated where the path needs an instance. It gets the keywords that the method does not name."""
    found: Any = module
    for attribute in path.split("."):
        if isinstance(found, type) and _needs_instance(found, attribute):
            of_method, of_class = _parameters(getattr(found, attribute, None)), _parameters(found)
            own = {key: value for key, value in keywords.items() if key in of_class or key not in of_method}
            keywords = {key: value for key, value in keywords.items() if key in of_method}
            found = found(**own)
        found = getattr(found, attribute)
    if not callable(found):
        raise MetError(f"{name}: {quote(path)} is not a function")
    return functools.partial(found, **keywords)


def _needs_instance(owner: type, attribute: str) -> bool:
    """Not for `str.lower`, whose instance is the word, nor for a function that is only kept in a class."""
    member = inspect.getattr_static(owner, attribute, None)
    if member is None:  # the constructor may set it
        return True
    if isinstance(member, staticmethod | classmethod | ClassMethodDescriptorType) or issubclass(owner, str):
        return False
    if isinstance(member, FunctionType):
        needed = [key for key, each in _parameters(member).items() if each.default is each.empty]
        return len(needed) != 1 or needed == ["self"]
    return hasattr(member, "__get__")


def _parameters(function: Any) -> Mapping[str, inspect.Parameter]:
    """Compiled code may not tell."""
    try:
        return inspect.signature(function, annotation_format=Format.FORWARDREF).parameters
    except TypeError, ValueError:
        return {}
