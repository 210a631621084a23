PYTHON ?= python3
BIN := .venv/bin
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
install = { $(SUDO) apt-get update -qq && $(SUDO) apt-get install -y -qq --no-install-recommends $(1); }
# Installs Debian packages, if a program is missing: $(call need,PROGRAM,PACKAGES)
need = command -v $(1) >/dev/null || $(call install,$(2))

.PHONY: run test test-releases test-windows lint bench releases ecosystem setup

run: setup  ## the suite on s390x and a native control
	$(BIN)/onnx-conformance run --target s390x $(ARGS)

test: setup .venv/dev  ## this project's own tests
	@$(call need,node,nodejs)
	@$(call need,chromium,chromium fonts-dejavu-core)
	$(BIN)/pytest tests -n2 -m "not releases" $(ARGS)

test-releases: setup .venv/dev  ## those that need a cross build for each onnx release and target
	$(BIN)/pytest tests -m releases $(ARGS)

test-windows: .venv/installed  ## the native suite on Windows CPython, under Wine
	@$(call need,wine,wine wine64)
	scripts/windows $(ARGS)

lint: .venv/dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	@# These two cannot follow the package-dir mapping, so they read the package as it is installed.
	rm -rf build/typed && mkdir -p build/typed && cp -R conformance build/typed/onnx_conformance
	cp -R golden strategies build/typed/onnx_conformance
	$(BIN)/mypy build/typed/onnx_conformance
	PYTHONPATH=build/typed $(BIN)/lint-imports --no-cache

bench: setup  ## the figures of docs/performance.md
	$(BIN)/python benchmarks/measure.py $(ARGS)

releases: setup  ## regenerates docs/releases.md
	$(BIN)/python scripts/releases.py $(ARGS)

ecosystem: setup  ## regenerates docs/ecosystem.md
	$(BIN)/python scripts/ecosystem.py

setup: .venv/installed
	@$(call need,mmdebstrap,mmdebstrap debian-archive-keyring)
	@ls /usr/share/keyrings/debian-archive-keyring.* >/dev/null 2>&1 || $(call install,debian-archive-keyring)

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e .
	touch $@

.venv/dev: .venv/installed
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e ".[dev]"
	touch $@
