PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
RASA_HOME := .tools/rasa
RASA_MODEL := $(RASA_HOME)/models/dawbot.tar.gz
RASA_PORT ?= 5005
# Rasa's cache does not notice a change to our components' code, so it is off.
RASA := exec env RASA_TELEMETRY_ENABLED=false RASA_MAX_CACHE_SIZE=0 PYTHONPATH=. $(RASA_HOME)/bin/rasa
EXTRAS := .tools
# pip takes the CPU build of this release where one of its indexes offers it. Otherwise Linux gets the CUDA build.
TORCH ?= torch==2.13.0

# Outside the checkout, as PostgreSQL runs as another account when the tests run as root.
SERVERS ?= /tmp/dawbot-servers

.PHONY: benchmark-heat-maps networks test-llama test-cluster deep sdv test-deep test-sdv rasa rasa-model rasa-validate demo test lint docs constraints

demo: $(INSTALLED)
	DAWBOT_HOME=dawbot-out/home $(BIN)/dawbot ask bot/example/customers.csv.gz "What drives churn?" --out dawbot-out

test: $(INSTALLED)
	$(BIN)/pytest -q -n auto --maxprocesses 4

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(INSTALLED)
	$(BIN)/python -m engine.daw.reference > docs/daw.md
	$(BIN)/python -m bot.dialogue.diagrams > docs/states.md

# Serves Rasa on loopback until it is interrupted. DAWBOT_RASA_URL=http://127.0.0.1:5005 then selects it.
rasa: $(RASA_MODEL)
	@$(RASA) run --enable-api --interface 127.0.0.1 --port $(RASA_PORT) --model $(RASA_MODEL) \
		$${DAWBOT_RASA_TOKEN:+--auth-token "$$DAWBOT_RASA_TOKEN"}

rasa-model: $(RASA_MODEL)

rasa-validate: $(RASA_HOME)/installed
	$(RASA) data validate --data nlu/data --fail-on-warnings

$(RASA_MODEL): $(RASA_HOME)/installed config.yml domain.yml nlu/encoder.py $(wildcard nlu/data/*.yml) \
		$(addprefix nlu/intents/,entities.py extractor.py features.py featurizer.py grammar.py)
	$(RASA) train nlu --nlu nlu/data --out $(@D) --fixed-model-name dawbot

# Rasa needs Python 3.10. PYENV_VERSION lets pyenv offer its own, where it has one; otherwise uv finds or fetches one.
$(RASA_HOME)/installed: nlu/rasa-requirements.txt | $(INSTALLED)
	PYENV_VERSION=3.10 $(BIN)/uv venv --quiet --allow-existing --python 3.10 $(RASA_HOME)
	$(BIN)/uv pip sync --quiet --python $(RASA_HOME) nlu/rasa-requirements.txt
	touch $@

test-cluster: $(INSTALLED) $(RASA_MODEL) $(SERVERS)/bin/weed
	PATH="$(SERVERS)/bin:$$PATH" $(BIN)/pytest -q -m cluster

$(SERVERS)/bin/weed:
	micromamba create --quiet --yes --prefix $(SERVERS) --channel conda-forge postgresql redis-server seaweedfs docker-compose

test-llama: $(INSTALLED) $(EXTRAS)/llama/model.gguf
	PATH="$(CURDIR)/$(EXTRAS)/llama/bin:$$PATH" TEST_GGUF=$(EXTRAS)/llama/model.gguf $(BIN)/pytest -q -m llama tests/planner

$(EXTRAS)/llama/model.gguf: | $(INSTALLED)
	micromamba create --quiet --yes --prefix $(CURDIR)/$(@D) --channel conda-forge 'llama.cpp=*=cpu*'
	$(BIN)/python -m pip install --quiet --no-deps --target $(@D)/python gguf
	PYTHONPATH=$(@D)/python $(BIN)/python tests/planner/gguf_model.py $@.part
	mv $@.part $@

deep sdv: %: $(EXTRAS)/%/installed

test-deep: networks

networks: $(EXTRAS)/deep/installed
	$(EXTRAS)/deep/bin/dawbot fetch-networks

test-deep test-sdv: test-%: $(EXTRAS)/%/installed
	$(EXTRAS)/$*/bin/python -m pytest -q -m $* $$(grep -rl --include='*.py' 'mark\.$*' tests)

benchmark-heat-maps: networks
	$(PYTHON) -m venv $(EXTRAS)/gradcam
	$(EXTRAS)/gradcam/bin/pip install --quiet grad-cam scikit-image timm transformers
	$(EXTRAS)/gradcam/bin/python -m benchmarks.heat_maps

# An extra's environment sees the packages of the one beneath it, so it installs only what differs, and torch comes
# once. Delete its folder to build it afresh.
define layer
	$(PYTHON) -m venv $(@D)
	$(1)/bin/python -c 'import site; print(f"import site; site.addsitedir({site.getsitepackages()[0]!r})")' \
		> "$$($(@D)/bin/python -c 'import site; print(site.getsitepackages()[0])')/beneath.pth"
	$(@D)/bin/python -m pip install --quiet --no-compile $(2) '$(TORCH)' --editable '.[$(notdir $(@D))]'
	touch $@
endef

$(EXTRAS)/deep/installed: | $(INSTALLED)
	$(call layer,.venv,--constraint constraints.txt)

# SDV holds pandas below 3, so the pinned versions cannot apply.
$(EXTRAS)/sdv/installed: | $(EXTRAS)/deep/installed
	$(call layer,$(EXTRAS)/deep)

# Not after an install, which the old pins may keep from resolving.
constraints:
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-header --no-annotate \
		pyproject.toml -o constraints.txt

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
