# `make` needs only Python 3.11 or later. Choose another with `make PYTHON=python3.12`.
PYTHON ?= python3
VENV ?= .venv
OUT ?= out
BIN := $(VENV)/bin
CHART := $(BIN)/oddsmith chart
GAMES := microbin halloween skulduggery saebel seven-skulls pig
EXAMPLE_RING := 1,2,skull,5,saber,3,4

.PHONY: charts $(GAMES) test test-slow lint bench test-wheel clean

# Two games at a time, with the slowest started at once.
charts: $(VENV)/.installed
	@$(MAKE) --no-print-directory -j2 $(GAMES)
	@echo "The charts are in $(OUT)/"

halloween skulduggery pig: $(VENV)/.installed
	$(CHART) $@ --out "$(OUT)/$@"
	$(CHART) $@ --players 1 --out "$(OUT)/$@"

saebel: $(VENV)/.installed
	$(CHART) $@ --set ring=$(EXAMPLE_RING) --out "$(OUT)/$@"
	$(CHART) $@ --out "$(OUT)/$@"

microbin seven-skulls: $(VENV)/.installed
	$(CHART) $@ --out "$(OUT)/$@"

test: $(VENV)/.dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile

test-slow: $(VENV)/.dev
	$(BIN)/pytest -m slow

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.installed
	$(BIN)/python -m benchmarks $(PARTS)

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
