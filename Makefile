PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench eval model

demo: .venv/.installed
	$(BIN)/sentivar demo --output build/demo

test: .venv/.dev
	$(BIN)/pytest

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# These three need DATA, the folder of corpora and labelled tweets that docs/figures.md describes.
bench: .venv/.bench
	$(BIN)/python -m benchmarks.speed $(DATA)

eval: .venv/.bench
	$(BIN)/python -m benchmarks.quality $(DATA)

model: .venv/.huggingface
	$(BIN)/python -m training.teacher $(DATA) build/teacher
	$(BIN)/python -m training.classifier $(DATA) build/teacher sentivar_spark/sentiment/model.npz

.venv/.installed: pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.%: .venv/.installed
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
