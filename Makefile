# Each target installs what it needs into .venv. `make test PYTHON=python3.13` picks the interpreter.
PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest -q

.PHONY: gallery test test-r test-browser test-spark test-packaging lint docs baselines benchmark

gallery: .venv/lightgbm
	$(BIN)/modelgram build specs --out site

test: .venv/dev
	$(PYTEST) -n auto --maxprocesses 4 --mpl-results-path=image-diffs

test-r test-browser test-packaging: test-%: .venv/dev
	$(PYTEST) -n 2 --dist loadfile -m $*

test-spark: .venv/dev .venv/spark
	$(PYTEST) -m spark

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

docs: .venv/dev
	$(BIN)/python docs/generate.py

baselines: .venv/dev
	$(PYTEST) tests/backends/test_images.py -k test_figure --mpl-generate-path=tests/baseline

benchmark: .venv/dev
	$(BIN)/python benchmarks/speed.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -q -c constraints.txt -e ".[$*]"
	touch $@

.PRECIOUS: .venv/%
