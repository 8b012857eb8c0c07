# Every target builds what it needs in .venv, at the versions of requirements.txt.
SUPPORTED := import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))
PYTHON ?= $(shell for p in python3 python3.13 python3.12 python3.11 python3.14; do \
	$$p -c '$(SUPPORTED)' 2>/dev/null && echo $$p && break; done)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint requirements.txt --editable

.PHONY: quick paper reference reproduction real-data arena leaderboard bench docs test pins

quick paper reference: .venv/installed
	$(BIN)/coco run experiment=$@ $(ARGS)

arena: .venv/installed-arena
	$(BIN)/coco run experiment=arena $(ARGS)

# After `make arena`, this writes the published rows, docs/arena.md's tables and figure, and README.md's table.
leaderboard: .venv/installed
	$(BIN)/python -m experiments.studies.arena.publish $(or $(FOLDER),results/arena)

# These two write the tables and figures of the manual. TUNNEL is a folder with the light tunnel's files.
reproduction: paper
	$(BIN)/python -m experiments.paper.publish docs/reproduction.md results/paper $(wildcard results/reference)

real-data: .venv/installed
	$(BIN)/coco run experiment=real_sachs out=results/real-data $(ARGS)
	$(if $(TUNNEL),$(BIN)/coco run experiment=light_tunnel folder=$(TUNNEL) out=results/real-data $(ARGS))
	$(BIN)/python -m experiments.paper.publish docs/real-data.md results/real-data

bench: .venv/installed-arena
	$(BIN)/python -m experiments.bench $(ARGS)

docs: .venv/installed-dev
	$(BIN)/python docs/write_api.py
	$(BIN)/python docs/write_examples.py

test: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal $(ARGS)

pins: .venv/installed-dev
	$(BIN)/uv pip compile --quiet pyproject.toml --extra dev --extra arena --universal --python-version 3.11 \
		--no-header --no-annotate --output-file requirements.txt $(ARGS)

$(BIN)/python:
	$(or $(PYTHON),$(error Python 3.11 to 3.14 is needed; name one with PYTHON=path)) -m venv .venv

.venv/installed: pyproject.toml requirements.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/installed-dev: pyproject.toml requirements.txt | $(BIN)/python
	$(INSTALL) '.[dev]'
	touch .venv/installed $@

.venv/installed-arena: pyproject.toml requirements.txt | $(BIN)/python
	$(INSTALL) '.[arena]'
	touch .venv/installed $@
