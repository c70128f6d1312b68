"""Importing what only an optional extra installs."""

from importlib import import_module
from typing import Any

from met.errors import MetError


def require(module: str, extra: str) -> Any:
    """The module, or an error that gives the install command."""
    try:
        return import_module(module)
    except ImportError as error:
        raise MetError(f"this needs met's {extra} extra ({error}): pip install 'met-eval[{extra}]'") from error
