"""SymPy takes one core half a second to load. Meanwhile another can read a large table."""

import os
from collections.abc import Mapping
from importlib import import_module
from threading import Thread
from typing import Any

_LARGE_BYTES = 4_000_000


def read_while_loading(given: Mapping[str, Any], options: Mapping[str, Any]) -> Any:
    """The table in a large file. Any other is left for the fit to read."""
    if not given["output"]:  # SymPy would load flint for polynomials, which only a report has
        os.environ.setdefault("SYMPY_GROUND_TYPES", "python")
    file = given["file"]
    if not (file and os.path.isfile(file) and os.path.getsize(file) > _LARGE_BYTES):
        return file
    from symlsq.tables.reading import table_for

    for module in ("files", "splitting"):  # two threads that import at once slow each other
        import_module(f"symlsq.tables.{module}")
    # Named, because the first sum that SymPy forms would load this too.
    loading = Thread(target=import_module, args=["sympy.tensor.tensor"])
    loading.start()
    try:
        return table_for(file, options)
    finally:
        loading.join()
