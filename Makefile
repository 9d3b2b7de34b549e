# Every target installs what it needs into .venv. uv comes from PATH, or else is installed into .tools.
UV := $(or $(shell command -v uv),.tools/bin/uv)
BIN := .venv/bin
DEMO := .demo
PYTEST := $(BIN)/pytest --quiet --numprocesses 2 --dist loadgroup --ignore tests/cluster
# Without its cached bytecode, every process compiles its imports again and starts twice as slowly.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install demo test test-slow test-cluster test-fhir baseline lint benchmark

# `make install EXTRAS="cluster spark"` adds those extras, and they stay.
install: $(UV)
	@$(UV) sync --locked --inexact --quiet $(EXTRAS:%=--extra %)

.tools/bin/uv:
	python3 -m venv .tools
	.tools/bin/pip install --quiet uv

demo: install
	$(BIN)/med --home $(DEMO)/home run examples
	@$(BIN)/med --home $(DEMO)/home brief examplamide --out $(DEMO)/briefing > /dev/null
	@echo
	@echo "The dossier is in $(abspath $(DEMO))/briefing/dossier.html. Then follow docs/tutorial.md, or try:"
	@echo '  source .venv/bin/activate'
	@echo '  export MEDKG_HOME=$(DEMO)/home'
	@echo '  med search "high potassium with examplamide"'
	@echo '  med sql "SELECT study_id, outcome, measure, value, ci_low, ci_high, comparator FROM effects"'
	@echo '  med verify'

test: install
	$(PYTEST) -m "not slow"

# The real corpus, the gold sets, and the campaigns of faults and fuzzing.
test-slow: install
	$(PYTEST) -m slow

# Renews the development figures that `make test-slow` holds the code to.
baseline: install
	RENEW_BASELINE=1 $(PYTEST) tests/evaluation/test_baseline.py

# Needs micromamba, Maven and Java 17. Its environment and its servers go into .cluster.
test-cluster: $(UV)
	UV_PROJECT_ENVIRONMENT=.cluster/venv $(UV) sync --locked --all-extras --no-extra gpu --quiet
	.cluster/venv/bin/pytest --quiet --durations 10 tests/cluster

# HAPI's validator on the demo's resources. Needs Maven and Java 17.
test-fhir: demo
	$(BIN)/python -m scripts.validate_fhir --home $(DEMO)/home

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: $(UV)
	@test -n "$(SOURCES)" || { echo "name a folder of records: make benchmark SOURCES=DIR"; exit 2; }
	@$(UV) sync --locked --inexact --quiet --group benchmarks --extra cluster --extra spark
	$(BIN)/python -m benchmarks.table $(SOURCES) $(OPTIONS)
