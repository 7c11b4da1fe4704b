"""The methods. Each is a folder with `method.py`, which defines `METHOD`, and is imported on first use."""

from importlib import import_module

from handforest.data.frames import Kind
from handforest.model.method import Method

METHODS = ("hands", "paper", "depth")  # each has a shipped model of the same name
DEFAULTS: dict[Kind, str] = {"colour": "hands", "depth": "depth"}  # for a source or dataset of each kind


def method_named(name: str) -> type[Method]:
    """`name` is one of `METHODS`."""
    return import_module(f"handforest.methods.{name}.method").METHOD
