# `make` runs the study and `make test` the tests, each in a pinned environment that it creates first.
PYTHON_IS_GIVEN := $(filter-out undefined,$(origin PYTHON))
PYTHON ?= python3
CORES ?= all
ARGS ?=
# `make TORCH=cuda` installs torch for an NVIDIA GPU, about 3 GB more. The choice holds until another is made.
TORCH ?= $(if $(wildcard .venv/torch-cuda),cuda,cpu)
BIN := .venv/bin
# Snakemake's `Reason` lists up to hundreds of files for a job, and the study's own `Out of date` line has the cause.
SNAKEMAKE = $(BIN)/snakemake --quiet reason host --cores $(CORES)
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
TORCH_VERSION := $(shell sed -n 's/^torch==//p' constraints.txt)

ifeq ($(filter cpu cuda,$(TORCH)),)
$(error TORCH must be cpu or cuda, not $(TORCH))
endif

# A Python's version and the place where it is installed, or nothing if it is too old or does not run.
IDENTIFY := import os, sys; assert sys.version_info >= (3, 11); print(sys.version_info[:2], os.path.realpath(sys.base_prefix))
identity = $(shell $(1) -c '$(IDENTIFY)' 2>/dev/null)

# .venv is kept if its programs start and its Python is new enough, unless PYTHON names another one.
KEEP_VENV := $(and $(shell $(BIN)/pip --version 2>/dev/null),$(call identity,$(BIN)/python))
ifdef PYTHON_IS_GIVEN
ifneq ($(KEEP_VENV),$(call identity,$(PYTHON)))
KEEP_VENV :=
endif
endif

.PHONY: study quick test test-all lint environment new-venv

study: environment
	$(SNAKEMAKE) $(ARGS)

quick: environment
	$(SNAKEMAKE) $(ARGS) --configfile config/quick.yaml

test: environment
	$(BIN)/pytest --numprocesses 2 --dist worksteal -m "not slow" $(ARGS)

test-all: environment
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

.venv/pyvenv.cfg: $(if $(KEEP_VENV),,new-venv)
	$(if $(call identity,$(PYTHON)),,$(error $(PYTHON) is not Python 3.11 or later; name one, as in: make PYTHON=python3.12))
	$(PYTHON) -m venv --clear .venv

.venv/torch-%: constraints.txt .venv/pyvenv.cfg
	rm -f .venv/torch-*
	$(if $(filter Linux,$(shell uname)),$(torch-$*))
	touch $@

# On Linux the plain release of torch is its CUDA build. Where pip's sources lack the CPU build, uv knows PyTorch's own.
torch-cuda = $(INSTALL) --no-deps "torch===$(TORCH_VERSION)"
torch-cpu = $(INSTALL) --no-deps "torch==$(TORCH_VERSION)+cpu" 2>/dev/null \
	|| { $(INSTALL) uv && $(BIN)/uv pip install --quiet --python $(BIN)/python --no-deps --torch-backend cpu "torch==$(TORCH_VERSION)+cpu"; } \
	|| { echo "torch's CPU build could not be fetched; 'make TORCH=cuda' takes the larger one, which needs no GPU either" >&2; exit 1; }
