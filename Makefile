PYTHON ?= python3
BIN := .venv/bin
MENPOFIT := build/menpofit
PHOTOS = "$(or $(HANDGATE_PHOTOS),$(error Set HANDGATE_PHOTOS to the photographs' folder: see docs/training.md))"

export OPENBLAS_NUM_THREADS := 1

.PHONY: setup setup-training demo test bench accuracy models pictures

setup: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

setup-training: .venv/training-installed

.venv/training-installed: .venv/installed
	$(BIN)/pip install --quiet --editable '.[train]'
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
	$(BIN)/python benchmarks/backs.py $(PHOTOS)
	$(BIN)/python benchmarks/fitters.py $(PHOTOS)
	$(BIN)/python benchmarks/accuracy.py $(PHOTOS)

models: setup-training
	$(BIN)/handgate train --photos $(PHOTOS) --out appliance/models

pictures: setup
	$(BIN)/python docs/pictures.py
