"""Results as JSON can hold them."""

import math
from collections.abc import Mapping
from numbers import Integral
from typing import Any


def plain(value: Any) -> Any:
    """Floats stay numbers, or are None if not finite. Other numbers become text."""
    if value is None or type(value) in (bool, int) or isinstance(value, str):
        return value
    if isinstance(value, Mapping):
        return {str(key): plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        is_plain = set(map(type, value)) == {float} and math.isfinite(sum(value))
        return list(value if is_plain else map(plain, value))
    if isinstance(value, Integral) and not hasattr(value, "is_Integer"):
        return int(value)
    if value != value:
        return None
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    return str(value).strip("()").replace(" ", "").replace("*I", "*1j").replace("I", "1j")
