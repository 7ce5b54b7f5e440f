# The dependencies are stated in pyproject.toml and pinned in requirements.lock.
name: sentlib
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13  # the latest for which pip finds a wheel of gensim
  - pip
  - pip:
      - --requirement requirements.lock
      - --editable .
