PYTHON ?= python3
BIN := .venv/bin
# Installing compiles them.
TRANSLATIONS := $(wildcard shared/subsentry/i18n/locales/*/*/*.po)
SAM := SAM_CLI_TELEMETRY=0 AWS_EC2_METADATA_DISABLED=true AWS_DEFAULT_REGION=us-east-1 .venv-sam/bin/sam

.PHONY: demo test test-built test-llm lint bench translations

demo: .venv/installed  ## The whole job on a sample mailbox
	@$(BIN)/subsentry demo

test: .venv/installed-dev  ## Every test that needs nothing but Python
	$(BIN)/pytest -q -n auto

test-built: .venv/installed-dev .venv-sam/installed  ## Validate and build the stack, and run each function. Needs python3.13
	$(SAM) validate --lint
	$(SAM) build
	python3.13 -m pip install --quiet --disable-pip-version-check --upgrade --target .aws-sam/runtime awslambdaric
	LAMBDA_PYTHON=$$(python3.13 -c 'import sys; print(sys.executable)') $(BIN)/pytest -q -n auto tests/built/test_runtime.py

test-llm: .venv/installed-dev .venv-llama/model.gguf  ## The OpenAI adapter against a real llama-server. Needs micromamba
	LLAMA=$(CURDIR)/.venv-llama $(BIN)/pytest -q tests/built/llama

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-dev  ## Speed and memory, as ratios in one run. The cold start needs `make test-built` first
	$(BIN)/python -m tests.benchmarks

translations: .venv/installed-dev  ## Update the .po files from the source, and compile them
	$(BIN)/python tools/translations.py

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Subsentry needs Python 3.11 or later: make PYTHON=python3.13")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml $(TRANSLATIONS) | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/installed-dev: pyproject.toml $(TRANSLATIONS) | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@ .venv/installed

# SAM pins its own versions of many packages, so it gets its own environment.
.venv-sam/installed:
	$(PYTHON) -m venv .venv-sam
	.venv-sam/bin/pip install --quiet --disable-pip-version-check aws-sam-cli==1.170.0
	@touch $@

.venv-llama/model.gguf:
	micromamba create -q -y -p $(CURDIR)/.venv-llama -c conda-forge 'llama.cpp=*=cpu*'
	$(PYTHON) -m venv .venv-llama/tools
	.venv-llama/tools/bin/pip install --quiet --disable-pip-version-check gguf huggingface-hub safetensors
	.venv-llama/tools/bin/python tools/small_model.py $@
