PYTHON ?= python3
BIN := .venv/bin
MENPOFIT := build/menpofit
PHOTOS = "$(or $(HANDGATE_PHOTOS),$(error Set HANDGATE_PHOTOS to the photographs' folder: see docs/training.md))"

export OPENBLAS_NUM_THREADS := 1

.PHONY: setup demo test bench accuracy models pictures

setup: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

demo: setup
	$(BIN)/handgate demo

test: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy
	$(BIN)/pytest --numprocesses 2 --dist loadfile

bench: setup $(MENPOFIT)/installed
	$(BIN)/python benchmarks/aam_fit.py $(PHOTOS) $(MENPOFIT)/bin/python
	$(BIN)/python benchmarks/commands.py $(PHOTOS)

$(MENPOFIT)/installed: benchmarks/peers/menpofit.txt
	$(PYTHON) -m venv $(MENPOFIT)
	$(MENPOFIT)/bin/pip install --quiet --requirement $<
	touch $@

accuracy: setup
	$(BIN)/python benchmarks/rendered.py
	$(BIN)/python benchmarks/accuracy.py $(PHOTOS)

models: setup
	$(BIN)/handgate train --photos $(PHOTOS) --out appliance/models

pictures: setup
	$(BIN)/python docs/pictures.py
