# `make` needs only Python 3.11 or later. Choose another with `make PYTHON=python3.12`.
PYTHON ?= python3
VENV ?= .venv
OUT ?= out
BIN := $(VENV)/bin
TREE := $(VENV)/as-installed

.PHONY: site full test test-long test-slow lint bench bench-large test-wheel clean

site: $(VENV)/.installed
	$(BIN)/oddsmith report --all --out "$(OUT)"

full: $(VENV)/.installed
	$(BIN)/oddsmith report --all --full --out "$(OUT)"

test: $(VENV)/.dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile

test-long: $(VENV)/.dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile -m "long and not slow"

test-slow: $(VENV)/.dev
	$(BIN)/python -m pip install --quiet --editable ".[gambit]"
	$(BIN)/pytest --numprocesses 2 -m slow

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@# These two need the folders as they are once installed.
	@rm -rf "$(TREE)" && mkdir -p "$(TREE)" && cp -Rp oddsmith benchmarks pyproject.toml "$(TREE)"
	@cp -Rp solver analysis reports "$(TREE)/oddsmith"
	cd "$(TREE)" && ../bin/mypy --cache-dir ../mypy-cache && ../bin/lint-imports --no-cache

bench: $(VENV)/.bench
	$(BIN)/python -m benchmarks $(PARTS)

bench-large: $(VENV)/.installed
	$(BIN)/python -m benchmarks.large $(PARTS)

test-wheel:
	sh .ci/try-wheel $(PYTHON)

clean:
	rm -rf "$(VENV)" build dist

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"Oddsmith needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv "$(VENV)" || { rm -f "$@"; exit 1; }

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch "$@"

$(VENV)/.bench: $(VENV)/.installed
	$(BIN)/python -m pip install --quiet --editable ".[bench]"
	@touch "$@"

$(VENV)/.dev: $(VENV)/.installed
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	@touch "$@"
