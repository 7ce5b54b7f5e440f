# The dependencies are stated in pyproject.toml and pinned in requirements.lock.
name: sentlib
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      - --requirement requirements.lock
      - --editable .
