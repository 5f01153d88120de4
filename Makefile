# Needs Python 3.11 or later, git and make. Each target sets up what it needs in $(VENV).
PYTHON ?= python3
VENV ?= .venv
PROJECT ?= .
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check
export PROJECT

.PHONY: brief test lint reference install-check

# The brief of this repository, or of PROJECT=/path/to/yours.
brief: $(VENV)/installed
	@$(BIN)/tenure -C "$$PROJECT" brief

# Many tests start Tenure as a process, which is slow where Python is told not to keep bytecode.
test: $(VENV)/installed-dev
	$(BIN)/python -m compileall -q src
	$(BIN)/python -m pytest -q -rfEs --numprocesses auto

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

reference: $(VENV)/installed-dev
	$(BIN)/python scripts/reference.py
	$(BIN)/python scripts/language_table.py
	$(BIN)/python scripts/pin_interface.py

install-check: $(VENV)/installed-dev
	$(BIN)/python scripts/check_install.py

$(VENV)/installed: pyproject.toml requirements-dev.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Tenure needs Python 3.11 or later: add PYTHON=python3.11")'
	@echo "Installing Tenure in $(VENV)" >&2
	@$(PYTHON) -m venv $(VENV)
	@$(INSTALL) --constraint requirements-dev.txt --editable .
	@touch $@

$(VENV)/installed-dev: $(VENV)/installed
	@echo "Installing the development tools in $(VENV)" >&2
	@$(INSTALL) --requirement requirements-dev.txt
	@touch $@
