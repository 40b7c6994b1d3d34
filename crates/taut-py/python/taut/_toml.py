"""Writes Python values as TOML, so that a scene built in code has the same keys and checks as a file."""

import json
import numbers
import os
from collections.abc import Mapping, Sequence

import numpy as np

from ._errors import Error


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def _value(key: str, value: object) -> str:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, numbers.Integral):
        return str(int(value))
    if isinstance(value, numbers.Real):
        return repr(float(value))
    if isinstance(value, str | os.PathLike):
        return _quoted(os.fsdecode(value))
    if isinstance(value, Mapping):
        return "{ " + ", ".join(_pairs(value)) + " }"
    if isinstance(value, Sequence):
        return "[" + ", ".join(_value(key, item) for item in value) + "]"
    raise Error(f"{key} = {value!r}: a scene cannot hold this; give a number, text, a list or a dict")


def _pairs(keys: Mapping[str, object]) -> list[str]:
    return [f"{_quoted(str(key))} = {_value(key, value)}" for key, value in keys.items() if value is not None]


def lines(keys: Mapping[str, object]) -> str:
    """One line for each key that is not None. `from_` stands for `from`, which Python reserves."""
    return "".join(f"{pair}\n" for pair in _pairs({key.removesuffix("_"): value for key, value in keys.items()}))
