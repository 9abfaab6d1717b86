"""Taking a monitor apart into a JSON document and named arrays, and putting it back."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from islib_core.settings import Settings

FORMAT_VERSION = 1

_ARRAY = "$array"


def pack(value: Any, arrays: dict[str, np.ndarray]) -> Any:
    """`value` as JSON-ready data. Each array goes into `arrays`, and leaves its number behind."""
    if isinstance(value, np.ndarray):
        number = len(arrays)
        arrays[f"array-{number}"] = value
        return {_ARRAY: number}
    if isinstance(value, Settings):
        return value.model_dump(mode="json")
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, Mapping):
        return {key: pack(item, arrays) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [pack(item, arrays) for item in value]
    return value


def unpack(value: Any, arrays: Mapping[str, np.ndarray]) -> Any:
    """Packed data with its arrays back in place."""
    if isinstance(value, list):
        return [unpack(item, arrays) for item in value]
    if not isinstance(value, dict):
        return value
    if not isinstance(value.get(_ARRAY), int):
        return {key: unpack(item, arrays) for key, item in value.items()}
    array = arrays[f"array-{value[_ARRAY]}"]
    if array.dtype.kind not in "if" or not np.isfinite(array).all():
        raise ValueError("An array holds something other than finite numbers.")
    return array
