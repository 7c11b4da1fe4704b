"""Checked settings, from Python or from YAML files, with one-line errors."""

from pathlib import Path
from typing import Any, Self

import pydantic
import yaml

from handforest.errors import InputError


class Schema(pydantic.BaseModel):
    """An immutable record that refuses unknown keys."""

    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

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
        return yaml.safe_load(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except yaml.YAMLError as error:
        raise InputError(f"{path}: not valid YAML: {' '.join(str(error).split())}") from None


def _describe(fault: Any) -> str:
    key = ".".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        return f"unknown key '{key}'"
    if fault["type"] == "missing":
        return f"missing key '{key}'"
    message = "expected keys and values" if fault["type"] == "model_type" else fault["msg"]
    message = message.removeprefix("Value error, ")
    return f"{key}: {message}" if key else message
