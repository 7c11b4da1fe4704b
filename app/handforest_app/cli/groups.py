"""Options that travel together. Typer has none, so a group is spread into its command's signature."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, get_type_hints, is_typeddict


def spread_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Replace each parameter that is a TypedDict with its keys. `command` gets those that the user gave."""
    groups, parameters = {}, []
    for name, parameter in inspect.signature(command).parameters.items():
        if is_typeddict(parameter.annotation):
            groups[name] = get_type_hints(parameter.annotation, include_extras=True)
            parameters += [
                inspect.Parameter(key, parameter.KEYWORD_ONLY, default=None, annotation=option)
                for key, option in groups[name].items()
            ]
        else:
            parameters.append(parameter.replace(kind=parameter.KEYWORD_ONLY))

    @wraps(command)
    def gather(**values: Any) -> None:
        for name, keys in groups.items():
            values[name] = {key: value for key in keys if (value := values.pop(key)) is not None}
        command(**values)

    gather.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    gather.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return gather
