PYTHON ?= python3
VENV ?= .venv
# The e2e tests spend much of their time waiting, so more run at once than a small machine has cores.
E2E_PROCESSES ?= 3
BIN := $(VENV)/bin

.PHONY: help demo docs test lint unit e2e e2e-image e2e-node e2e-kind soak soak-multikueue soak-usage soak-history bench bench-history format generate clean browser bytecode

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / {printf "make %-12s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

demo: $(VENV)/.sandbox ## Run real Jobs through real queues on a local control plane
	$(BIN)/sluiceway demo

test: lint unit e2e ## Run every check and every test

lint: $(VENV)/.dev ## Check style, types and layers
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

unit: bytecode ## Run the tests that need no cluster
	$(BIN)/pytest tests --numprocesses=auto --maxprocesses=4 --dist=loadfile

# The control planes then spend less of the CPU on collecting garbage.
e2e: export GOGC = 300
e2e: bytecode browser ## Run the tests on a local control plane
	$(BIN)/pytest e2e --numprocesses=$(E2E_PROCESSES) --dist=loadfile --durations=15

e2e-image: $(VENV)/.dev ## Build the image, and run it as Helm installs it (needs root; see docs/develop/testing.md)
	$(BIN)/python -m e2e.image.build
	$(BIN)/pytest e2e/image --durations=5

e2e-node: $(VENV)/.dev ## Run the image under a real kubelet, in an emulated machine (needs root)
	$(BIN)/python -m e2e.node.build
	$(BIN)/pytest e2e/node --durations=5

e2e-kind: $(VENV)/.dev browser ## Run them on a kind cluster, with the image and the chart (needs docker, kind, kubectl, helm)
	e2e/support/kind.sh $(BIN)/pytest e2e --durations=15

soak: $(VENV)/.dev ## Do 1,000 faults under a load of real Jobs and Pods (SOAK="--seed 1 --faults 200")
	$(BIN)/python -m e2e.faults.soak $(SOAK)

soak-multikueue: $(VENV)/.dev ## Do 200 faults between a manager and two workers (SOAK="--seed 1")
	$(BIN)/python -m e2e.multikueue.soak $(SOAK)

soak-usage: $(VENV)/.dev ## Check the usage ledger through 100 kills and leader changes (SOAK="--seed 1")
	$(BIN)/python -m e2e.faults.usage_soak $(SOAK)

soak-history: $(VENV)/.dev ## Check the history through 120 kills and an hour without its database (SOAK="--outage 60")
	$(BIN)/python -m e2e.faults.history_soak $(SOAK)

bench-history: $(VENV)/.dev ## Time the history with 5 million jobs, which take 7 GB in DIR
	$(BIN)/python -m bench.history --dir $(DIR)

bench: bytecode ## Run the benchmarks; PEER and RUNNER are commands (see docs/reference/performance.md)
	$(BIN)/python -m bench --peer "$$PEER" --runner "$$RUNNER" $(BENCH)
	$(BIN)/python -m bench.growth
	$(BIN)/python -m bench.reservations
	$(BIN)/python -m bench.pod_watch

docs: $(VENV)/.dev ## Build the manual into site/, and fail on a broken link
	$(BIN)/mkdocs build

format: $(VENV)/.dev ## Format the code and apply safe fixes
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

generate: $(VENV)/.dev ## Rewrite every generated file
	$(BIN)/python -m sluiceway.api.crds crds
	$(BIN)/python -m sluiceway.api.admission_policies manifests/policies.yaml
	$(BIN)/python -m sluiceway.metrics.reference docs/reference/metrics.md
	$(BIN)/python -m charts.monitoring
	$(BIN)/python -m charts.generate

clean: ## Remove the virtual environment and the tools' caches
	rm -rf $(VENV) dist site .mypy_cache .pytest_cache .ruff_cache .import_linter_cache

# Where PYTHONDONTWRITEBYTECODE is set, each of the many processes that start would compile the package anew.
bytecode: $(VENV)/.dev
	@$(BIN)/python -m compileall -q operator

browser:
	@e2e/support/install-browser.sh

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

# One stamp for each extra, so that the demo does not wait for the linters to download.
$(VENV)/.sandbox $(VENV)/.dev: $(VENV)/.%: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing Sluiceway and its '$*' extra into $(VENV)"
	@$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable '.[$*]'
	@touch $@
