PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test

demo: .venv/.gnnq
	$(BIN)/gnnq train --from gnn-plus.universal --domain demo-restaurants --dialogues 1000

test: .venv/.gnnq-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest

$(BIN)/pip:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q torch==2.13.0

.venv/.gnnq: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e .
	touch $@

.venv/.gnnq-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e '.[dev]'
	touch $@
