PYTHON ?= python3
BIN = .venv/bin

# All at the lowest priority, or the tests would starve the training worker, which runs at it.
# They start many interpreters, which should share their bytecode.
PYTEST = OMP_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= nice -n 19 $(BIN)/pytest --numprocesses 2 --dist loadgroup

.PHONY: demo test drills lint install

demo: install
	$(BIN)/sumlab up --demo

test: install
	$(PYTEST) -m 'not drill'

drills: install
	$(PYTEST) -m drill

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/djlint --check templates
	@echo "Looking for lines over 120 characters in templates, styles and scripts"
	@! LC_ALL=C.UTF-8 grep -rnE '.{121}' templates annotate/static
	SUMLAB_HOME=.venv/lint-home $(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable '.[dev]'
	touch $@
