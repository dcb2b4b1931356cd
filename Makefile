PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint translations

demo: .venv/installed  ## The whole job on a sample mailbox
	@$(BIN)/subsentry demo

test: .venv/installed-dev  ## Every test that needs nothing but Python
	$(BIN)/pytest -q -n auto

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

translations: .venv/installed-dev  ## Update the .po files from the source, and compile them
	$(BIN)/python tools/translations.py

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Subsentry needs Python 3.11 or later: make PYTHON=python3.13")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@ .venv/installed
