PYTHON ?= python3
EXTRAS ?= dev
BIN := .venv/bin
PEERS := $(patsubst benchmarks/peers/%.txt,build/%/installed,$(wildcard benchmarks/peers/*.txt))
PHOTOS = "$(or $(HANDGATE_PHOTOS),$(error Set HANDGATE_PHOTOS to the photographs' folder: see docs/training.md))"

export OPENBLAS_NUM_THREADS := 1

.PHONY: install uninstall setup setup-training demo test lint test-browser test-site test-vm soak bench neon accuracy models pictures screenshots

setup: .venv/installed
	$(BIN)/handgate compile

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[$(EXTRAS)]'
	$(BIN)/pip install --quiet --no-deps rpi-lgpio  # the tests fake lgpio, which has few wheels
	touch $@

setup-training: .venv/training-installed

.venv/training-installed: .venv/installed
	$(BIN)/pip install --quiet --editable '.[train]'
	touch $@

demo: setup
	$(BIN)/handgate demo

test: lint setup
	$(BIN)/pytest --numprocesses 2 --dist loadfile --ignore tests/browser --ignore tests/site --ignore tests/soak

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

test-browser: setup
	CI=true $(BIN)/pytest --numprocesses 2 tests/browser  # as in CI, nothing may be skipped

test-site: setup
	CI=true $(BIN)/pytest --numprocesses 2 --dist loadfile tests/site

test-vm: setup
	tests/vm/run.sh
	tests/vm/aarch64.sh

soak: setup
	CI=true $(BIN)/pytest --numprocesses 4 --maxschedchunk 1 tests/soak  # its faults mostly wait

install uninstall:
	install/$@.sh

bench: setup $(PEERS)
	PYTHONPATH=. $(BIN)/python benchmarks/speed.py $(PHOTOS)

build/%/installed: benchmarks/peers/%.txt
	$(PYTHON) -m venv build/$*
	build/$*/bin/pip install --quiet --requirement $<
	touch $@

neon: setup
	mkdir -p build
	$(BIN)/python benchmarks/neon.py record build/host.npz
	benchmarks/aarch64.sh benchmarks/neon.py check build/host.npz

accuracy: setup
	$(BIN)/python benchmarks/rendered.py
	$(BIN)/python benchmarks/two_units.py
	$(BIN)/python benchmarks/backs.py $(PHOTOS)
	$(BIN)/python benchmarks/fitters.py $(PHOTOS)
	$(BIN)/python benchmarks/accuracy.py $(PHOTOS)

models: setup-training
	$(BIN)/handgate train --photos $(PHOTOS) --out appliance/models

pictures: setup
	$(BIN)/python docs/pictures.py
	$(BIN)/python calibration/sheets.py

screenshots: setup
	PYTHONPATH=. $(BIN)/python docs/screenshots.py
