# Each target makes .venv when it is missing. ARGS goes to the command: make book ARGS="--profile quick"
ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := .venv/Scripts
else
PYTHON ?= python3
BIN := .venv/bin
endif
# The pinned versions have no wheels for Python 3.15 and later, which get the newest versions instead.
PINS = $$($(BIN)/python -c "import sys; print('--constraint constraints.txt' * (sys.version_info < (3, 15)))")
INSTALL = $(BIN)/python -m pip install --quiet $(PINS) --editable

.PHONY: book test test-site lint lab bench seeds mutants

book: .venv/.dev
	$(BIN)/calibayes build $(ARGS)

test: .venv/.dev
	$(BIN)/python -m pytest --numprocesses auto --dist loadfile $(ARGS)

test-site: book
	$(BIN)/python -m pytest --numprocesses auto -m site tests

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Jupytext's viewer opens a percent script as a notebook, and saves it as a script again.
lab: .venv/.lab
	$(BIN)/jupyter lab --notebook-dir . --FileContentsManager.preferred_dir=notebooks $(ARGS)

bench: .venv/.dev
	$(BIN)/python tests/benchmarks/run.py $(ARGS)

seeds: .venv/.dev
	$(BIN)/python tests/seeds.py $(ARGS)

mutants: .venv/.dev
	$(BIN)/python tests/mutants.py $(ARGS)

.venv/.dev: pyproject.toml constraints.txt
	test -d $(BIN) || $(PYTHON) -m venv .venv
	@echo "Installing calibayes and its dependencies into .venv; this takes a minute or two."
	$(INSTALL) ".[dev]"
	touch $@

.venv/.lab: .venv/.dev
	$(INSTALL) ".[lab]"
	mkdir -p .venv/share/jupyter/lab/settings
	cp notebooks/.lab-settings.json .venv/share/jupyter/lab/settings/overrides.json
	touch $@
