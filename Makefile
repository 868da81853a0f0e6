VENV ?= .venv
BIN := $(abspath $(VENV))/bin
READY := $(VENV)/.ready

.PHONY: repro test lint kills model benchmarks

repro: $(READY)
	$(BIN)/dvc repro

test: $(READY)
	(command -v chromium || command -v chromium-browser || command -v google-chrome) > /dev/null \
		|| $(BIN)/playwright install chromium
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

kills: $(READY)
	KILLS=50 $(BIN)/pytest -q tests/pipeline/test_faults.py -k kills

# Rebuilds the shipped model. EMOGATOR is where the corpus is, or where it is fetched to.
EMOGATOR ?= .outburst/EmoGator
model: $(READY)
	$(BIN)/python tools/build_model.py "$(EMOGATOR)"

benchmarks: $(READY)
	$(BIN)/python -m benchmarks $(ARGS)

$(READY): pyproject.toml
	python3 -m venv $(VENV)
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
