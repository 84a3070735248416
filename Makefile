# `make` runs the study and `make test` the tests, each in a pinned environment that it creates first.
PYTHON ?= python3
CORES ?= all
ARGS ?=
BIN := .venv/bin

.PHONY: study quick test lint environment

study: environment
	$(BIN)/snakemake --cores $(CORES) $(ARGS)

quick: environment
	$(BIN)/snakemake --cores $(CORES) $(ARGS) --configfile config/quick.yaml

test: environment
	$(BIN)/pytest --numprocesses 2 --dist worksteal $(ARGS)

lint: environment
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakemake --lint

environment: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
