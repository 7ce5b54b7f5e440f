"""The committed facts about named corpora and vector sets, from which keys are made with no data present."""

import tomllib
from importlib.resources import files
from typing import Any

_MANIFEST = tomllib.loads(files("sentlib").joinpath("manifest.toml").read_text(encoding="utf-8"))
CORPORA: dict[str, dict[str, Any]] = _MANIFEST["corpora"]
VECTORS: dict[str, dict[str, Any]] = _MANIFEST["vectors"]
