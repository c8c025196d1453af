"""Least squares that shows its working and proves its digits."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from symlsq.errors import SymlsqError

if TYPE_CHECKING:
    from symlsq import applications
    from symlsq.derivation.deriving import derive
    from symlsq.derivation.powers import vandermonde
    from symlsq.fitting.several.many import fit_many
    from symlsq.fitting.single import fit
    from symlsq.statistics.comparison import compare
    from symlsq.symbolic.model import Model, root
    from symlsq.tables.reading import read_table
    from symlsq.verification.verifying import verify

__version__ = "0.1.0"

__all__ = [
    "Model",
    "SymlsqError",
    "applications",
    "compare",
    "derive",
    "fit",
    "fit_many",
    "read_table",
    "root",
    "vandermonde",
    "verify",
]

# Loaded on first use, so that `symlsq --help` need not wait for SymPy.
_HOMES = {
    "Model": "symlsq.symbolic.model",
    "root": "symlsq.symbolic.model",
    "read_table": "symlsq.tables.reading",
    "derive": "symlsq.derivation.deriving",
    "compare": "symlsq.statistics.comparison",
    "vandermonde": "symlsq.derivation.powers",
    "fit": "symlsq.fitting.single",
    "fit_many": "symlsq.fitting.several.many",
    "verify": "symlsq.verification.verifying",
}


def __getattr__(name: str) -> Any:
    if name == "applications":
        return import_module("symlsq.applications")
    if name not in _HOMES:
        raise AttributeError(f"module 'symlsq' has no attribute {name!r}")
    globals()[name] = getattr(import_module(_HOMES[name]), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
