# `make` needs only Python 3.11 or later. Choose another with `make PYTHON=python3.12`.
PYTHON ?= python3
VENV ?= .venv
OUT ?= out
BIN := $(VENV)/bin
CHART := $(BIN)/oddsmith chart

.PHONY: charts test test-slow lint bench test-wheel clean

charts: $(VENV)/.installed
	$(CHART) halloween --out "$(OUT)/halloween"
	$(CHART) halloween --players 1 --out "$(OUT)/halloween"
	$(CHART) skulduggery --out "$(OUT)/skulduggery"
	$(CHART) skulduggery --players 1 --out "$(OUT)/skulduggery"
	$(CHART) pig --out "$(OUT)/pig"
	$(CHART) pig --players 1 --out "$(OUT)/pig"
	@echo "The charts are in $(OUT)/"

test: $(VENV)/.dev
	$(BIN)/pytest

test-slow: $(VENV)/.dev
	$(BIN)/pytest -m slow

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.installed
	$(BIN)/python -m benchmarks

test-wheel: $(VENV)/.dev
	sh .ci/try-wheel $(BIN)/python

clean:
	rm -rf "$(VENV)" build dist

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"Oddsmith needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv "$(VENV)" || { rm -f "$@"; exit 1; }

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch "$@"

$(VENV)/.dev: $(VENV)/.installed
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	@touch "$@"
