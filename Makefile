PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
RASA_HOME := .tools/rasa
RASA_MODEL := $(RASA_HOME)/models/dawbot.tar.gz
RASA_PORT ?= 5005
# Rasa's cache does not notice a change to our components' code, so it is off.
RASA := exec env RASA_TELEMETRY_ENABLED=false RASA_MAX_CACHE_SIZE=0 PYTHONPATH=. $(RASA_HOME)/bin/rasa

.PHONY: rasa rasa-model rasa-validate demo test lint docs constraints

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

constraints: $(INSTALLED)
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-header --no-annotate \
		pyproject.toml -o constraints.txt

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
