"""Checked settings, from Python or from YAML files, with one-line errors."""

from pathlib import Path
from typing import Any, Self

import pydantic

from handforest.errors import InputError
from handforest.support.files import atomic


class Schema(pydantic.BaseModel):
    """An immutable record that refuses unknown keys."""

    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @pydantic.model_validator(mode="wrap")
    @classmethod
    def _numbers_are_not_switches(cls, values: Any, build: Any) -> Any:
        """pydantic would take `true` for 1."""
        built = build(values)
        for key, given in values.items() if isinstance(values, dict) else ():
            if _has_switch(given) and not _has_switch(getattr(built, key, given)):
                raise ValueError(f"{key}: expected a number, not true or false")
        return built

    @classmethod
    def check(cls, values: Any, where: object = None) -> Self:
        """Build one from a mapping, or raise an `InputError` that names each wrong key."""
        try:
            return cls.model_validate(values)
        except pydantic.ValidationError as error:
            faults = "; ".join(_describe(fault) for fault in error.errors())
            raise InputError(f"{where}: {faults}" if where else faults) from None

    @classmethod
    def read(cls, path: Path) -> Self:
        """Build one from a YAML file."""
        return cls.check(read_yaml(path), path)


def read_yaml(path: Path) -> Any:
    try:
        return parse_yaml(path.read_bytes(), path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def parse_yaml(text: str | bytes, where: object) -> Any:
    """As YAML 1.2, in which `0100` is a hundred, `yes` is a word, and no key comes twice."""
    from ruamel.yaml import YAML, YAMLError  # here, as most runs read no YAML

    try:
        return YAML(typ="safe", pure=True).load(text)
    except (YAMLError, ValueError) as error:
        problem, mark = getattr(error, "problem", None) or error, getattr(error, "problem_mark", None)
        line = f" at line {mark.line + 1}" if mark else ""
        raise InputError(f"{where}: not valid YAML{line}: {' '.join(str(problem).split())}") from None


def write_yaml(path: Path, values: dict[str, Any]) -> None:
    from ruamel.yaml import YAML

    with atomic(path) as partial:
        YAML().dump(values, partial)


def _has_switch(value: Any) -> bool:
    return any(map(_has_switch, value)) if isinstance(value, list | tuple) else isinstance(value, bool)


def _describe(fault: Any) -> str:
    key = ".".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        return f"unknown key '{key}'"
    if fault["type"] == "missing":
        return f"missing key '{key}'"
    message = "expected keys and values" if fault["type"] == "model_type" else fault["msg"]
    message = message.removeprefix("Value error, ")
    return f"{key}: {message}" if key else message
