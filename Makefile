# `make` runs the study and `make test` the tests, each in a pinned environment that it creates first.
PYTHON ?= python3
CORES ?= all
ARGS ?=
# `make TORCH=cuda` installs torch for an NVIDIA GPU, about 3 GB more. The choice holds until another is made.
TORCH ?= $(if $(wildcard .venv/torch-cuda),cuda,cpu)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
TORCH_VERSION := $(shell sed -n 's/^torch==//p' constraints.txt)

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

.venv/installed: pyproject.toml .venv/torch-$(TORCH)
	$(INSTALL) --editable ".[dev]"
	touch $@

.venv/torch-%: constraints.txt
	$(if $(filter cpu cuda,$*),,$(error TORCH must be cpu or cuda, not $*))
	$(PYTHON) -m venv .venv
	rm -f .venv/torch-*
	$(if $(filter Linux,$(shell uname)),$(torch-$*))
	touch $@

# On Linux the plain release of torch is its CUDA build. Where pip's sources lack the CPU build, uv knows PyTorch's own.
torch-cuda = $(INSTALL) --no-deps "torch===$(TORCH_VERSION)"
torch-cpu = $(INSTALL) --no-deps "torch==$(TORCH_VERSION)+cpu" 2>/dev/null \
	|| { $(INSTALL) uv && $(BIN)/uv pip install --quiet --python $(BIN)/python --no-deps --torch-backend cpu "torch==$(TORCH_VERSION)+cpu"; } \
	|| { echo "torch's CPU build could not be fetched; 'make TORCH=cuda' takes the larger one, which needs no GPU either" >&2; exit 1; }
