PYTHON ?= python3
BIN := .venv/bin
SHELL := bash

# $(call install,REQUIREMENT) names each package as pip fetches it. Errors go to standard error, and still show.
install = set -o pipefail; $(BIN)/python -u -m pip install --disable-pip-version-check -c constraints.txt -e '$(1)' \
	| grep --line-buffered -oE '^(Collecting [[:alnum:]_.-]+|Installing collected packages)'

.PHONY: demo test test-slow lint setup clean

setup: .venv/installed

.venv/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Borg needs Python 3.11 or newer: make PYTHON=python3.11")'
	@echo "== Creating .venv"
	@$(PYTHON) -m venv .venv || { rm -f $@; exit 1; }

# The demo needs only Borg itself, which is much quicker to install.
.venv/installed-core: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	@echo "== Installing Borg in .venv"
	@$(call install,.)
	@$(BIN)/python -m compileall -q borg
	@touch $@

.venv/installed: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	@echo "== Installing Borg and its test tools in .venv. The first time, this takes a few minutes"
	@$(call install,.[dev])
	@$(BIN)/python -m compileall -q borg
	@touch $@ .venv/installed-core

demo: .venv/installed-core
	@$(BIN)/python scripts/demo.py

test: setup
	$(BIN)/python -m pytest -n auto -m "not slow"

test-slow: setup
	$(BIN)/python -m pytest -n auto -m slow

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

clean:
	rm -rf .venv .mypy_cache .pytest_cache .ruff_cache .hypothesis .import_linter_cache dist
