"""The methods. Each is a folder with `method.py`, which defines `METHOD`, and is imported on first use."""

from importlib import import_module

from handforest.data.frames import Kind
from handforest.model.method import Method

METHODS = ("hands", "paper", "depth", "rgbd")  # each has a shipped model of the same name


def default_model(holds: frozenset[Kind]) -> str:
    """For frames that hold this."""
    return "rgbd" if len(holds) > 1 else "depth" if "depth" in holds else "hands"


def method_named(name: str) -> type[Method]:
    """`name` is one of `METHODS`."""
    return import_module(f"handforest.methods.{name}.method").METHOD
