"""Five sentiment-classification papers, re-run on real reviews.

The names below are the library's public face. Each is imported when it is first used.
"""

import importlib
from typing import Any

_HOMES = {
    "corpora.reader": ["read_reviews"],
    "vectors.reader": ["read_vectors"],
    "errors": ["InputError", "RunError"],
    "study.study": ["Study"],
    "runs.spec": ["Spec", "Training"],
    "runs.splits": ["Split"],
    "text.recipes": ["Text"],
    "vectors.sources": ["Pretrained", "Word2Vec"],
    "features.choice": ["Features"],
    "features.transformer": ["ReviewFeatures"],
    "models.model": ["network", "estimator"],
    "claims.measures": ["score", "gap"],
    "runs.kept": ["keep", "load"],
}
_HOME_OF = {name: module for module, names in _HOMES.items() for name in names}
__all__ = list(_HOME_OF)


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module 'sentlib' has no attribute {name!r}")
    return getattr(importlib.import_module(f"sentlib.{_HOME_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
