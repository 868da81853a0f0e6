PYTHON ?= python$(shell cat .python-version)
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
READY := $(VENV)/.ready

.PHONY: repro test lint kills model benchmarks lock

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

# Rebuilds the shipped models. CORPORA is where their corpora are, or where they are fetched to.
CORPORA ?= .outburst/corpora
model: $(READY)
	$(BIN)/uv pip install --quiet --python $(BIN)/python --constraint requirements.lock piper-tts
	$(BIN)/python -m tools.build_model "$(CORPORA)" $(MODELS)

benchmarks: $(READY)
	$(BIN)/python -m benchmarks $(ARGS)

# Moves the lock to each library's latest release.
lock: $(READY)
	$(BIN)/uv pip compile --quiet --upgrade --universal --all-extras --no-header --no-annotate \
		pyproject.toml --output-file requirements.lock

$(READY): pyproject.toml requirements.lock .python-version
	@$(PYTHON) -c '' 2> /dev/null || { \
		echo "Outburst needs $(PYTHON), which is not on the PATH. Install it, as with"; \
		echo "'uv python install $$(cat .python-version)', or name it: make PYTHON=/path/to/python"; \
		exit 1; }
	$(PYTHON) -m venv $(if $(wildcard $(VENV)/pyvenv.cfg),--clear) $(VENV)
	$(BIN)/pip install --quiet --constraint requirements.lock uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode \
		--requirements requirements.lock --editable .
	touch $@
