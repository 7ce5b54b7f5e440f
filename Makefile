PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)
# Without cached bytecode, every worker and kernel would compile its libraries again.
unexport PYTHONDONTWRITEBYTECODE
INSTALL := uv pip install --quiet --system-certs --python $(BIN)/python

.PHONY: install book test bench lock

install: .venv/ready

.venv/ready: requirements.lock pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/$(INSTALL) --requirement requirements.lock --editable .
	touch $@

book: install
	$(BIN)/sentlib book

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -n 2 --dist loadfile

# PyTorch is a peer in the benchmark only, so it stays out of the lock.
bench: install
	$(BIN)/python -m pip install --quiet torch==2.13.0
	$(BIN)/python benchmarks/run.py

lock: install
	$(BIN)/uv pip compile --quiet --system-certs --universal --python-version 3.11 --no-header --no-annotate \
		--extra test pyproject.toml --output-file requirements.lock
