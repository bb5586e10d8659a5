PYTHON ?= python3
BIN = .venv/bin

# All at the lowest priority, or the tests would starve the training worker, which runs at it.
# They start many interpreters, which should share their bytecode.
PYTEST = OMP_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= nice -n 19 $(BIN)/pytest --numprocesses 2 --dist loadgroup

.PHONY: demo demo-light test drills lint install

demo: install
	$(BIN)/sumlab up --demo

demo-light: .venv-light/installed
	.venv-light/bin/sumlab up --demo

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
	@$(PYTHON) tools/make_venv.py .venv
	@echo "Installing sumlab with torch and its other libraries, which take 2 GB or more."
	$(BIN)/pip install --constraint constraints.txt --editable '.[dev]'
	touch $@

# It is a copy, so it is installed again whenever the source has changed.
.venv-light/installed: pyproject.toml constraints.txt $(shell find annotate ctrlsum modelsvc templates light -type f ! -name '*.pyc')
	@$(PYTHON) tools/make_venv.py .venv-light --light
	.venv-light/bin/pip install --no-compile --constraint constraints.txt ./light
	touch $@
