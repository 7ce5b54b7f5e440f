PYTHON ?= python$(shell cat .python-version)
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)
# Without cached bytecode, every worker and kernel would compile its libraries again.
unexport PYTHONDONTWRITEBYTECODE
INSTALL := uv pip install --quiet --system-certs --python $(BIN)/python

.PHONY: install book test bench lock

install: .venv/ready

# The old environment goes first. Its Python leads the PATH, and a new one made by that would link to itself.
.venv/ready: requirements.lock pyproject.toml .python-version
	rm -rf .venv
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/$(INSTALL) --constraint requirements.lock --only-binary gensim gensim 2>/dev/null || scripts/build-gensim
	$(BIN)/$(INSTALL) --requirement requirements.lock --editable .
	touch $@

book: install
	$(BIN)/sentlib book

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder

# PyTorch is a peer in the benchmark only, so it stays out of the lock.
bench: install
	$(BIN)/python -m pip install --quiet torch==2.16.0
	$(BIN)/python benchmarks/run.py

# TensorFlow asks for another h5py on each Python, which one lock cannot hold.
lock: install
	$(BIN)/uv pip compile --quiet --system-certs --universal --upgrade --python-version 3.13 --no-header --no-annotate \
		--no-emit-package h5py --extra test pyproject.toml --output-file requirements.lock
