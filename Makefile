PYTHON ?= python3
BIN = .venv/bin

.PHONY: demo test lint install

demo: install
	$(BIN)/sumlab up --demo

# All at the lowest priority, or the tests would starve the training worker, which runs at it.
test: install
	OMP_NUM_THREADS=1 nice -n 19 $(BIN)/pytest --numprocesses 3 --dist loadgroup

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	SUMLAB_HOME=.venv/lint-home $(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable '.[dev]'
	touch $@
