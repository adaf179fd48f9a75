PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-install

demo: .venv/.gnnq
	$(BIN)/gnnq train --from gnn-plus.universal --domain demo-restaurants --dialogues 1000

test: .venv/.gnnq-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal

test-install:  # as a user gets it: from a wheel, with only the required dependencies
	$(PYTHON) -m venv --clear build/venv
	build/venv/bin/pip install -q torch==2.13.0 .
	tests/installed.sh build/venv

$(BIN)/pip:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q torch==2.13.0

.venv/.gnnq: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e .
	touch $@

.venv/.gnnq-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e '.[dev]'
	touch $@
