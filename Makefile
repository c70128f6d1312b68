PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin

.PHONY: demo test lint stub

demo: .venv/.product
	$(BIN)/met run configs/demo.toml

test: .venv/.dev
	$(BIN)/pytest -n 2 --dist loadgroup $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

stub: .venv/.dev
	$(BIN)/python -m met.commands.stub

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@ .venv/.product
