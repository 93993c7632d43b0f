PYTHON ?= python3
BIN := .venv/bin

.PHONY: install run demo test lint lock schemas

install: .venv/installed

.venv/installed: pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.lock
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@

run: install
	mkdir -p out
	$(BIN)/newsloom run --example --messages out/messages.jsonl --assignments out/assignments.jsonl
	$(BIN)/newsloom report out/messages.jsonl --output out/report.html

demo: install
	$(BIN)/python -m examples.demo

test: install
	$(BIN)/pytest

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

schemas: install
	$(BIN)/python -m newsloom.schemas schemas

lock:
	$(BIN)/uv pip compile --quiet --system-certs --universal --python-version 3.11 --extra evaluation --extra dev \
		--no-header --no-annotate pyproject.toml --output-file requirements.lock
