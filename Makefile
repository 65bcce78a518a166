PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
PIP := $(BIN)/python -m pip install --quiet

.PHONY: demo test lint oldest wheel bench clean

demo: $(VENV)/.installed
	$(BIN)/popout map samples/coffee.jpg -o out/map.png
	$(BIN)/popout map samples/coffee.jpg -o out/ranking.png --method ranking --style sheet
	$(BIN)/popout cutout samples/coffee.jpg -o out/cutout.png --trim
	$(BIN)/popout crop samples/coffee.jpg -o out/crop.jpg --size 300x300
	$(BIN)/popout carve samples/coffee.jpg -o out/carved.jpg --size 480x400
	@echo "The results are in out/."

test: $(VENV)/.tested
	$(BIN)/python -m pytest

lint: $(VENV)/.tested
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The tests on the oldest versions that pyproject.toml allows, which include OpenCV 4.
oldest:
	mkdir -p $(VENV)-oldest
	grep -oE '[a-z0-9-]+>=[0-9][0-9a-z.]*' pyproject.toml | sed 's/>=/==/' | sort -rV \
		| awk -F= '!seen[$$1]++' > $(VENV)-oldest/versions.txt
	PIP_CONSTRAINT=$(abspath $(VENV))-oldest/versions.txt $(MAKE) VENV=$(VENV)-oldest test

wheel: $(VENV)/.installed
	$(BIN)/python .ci/check_wheel.py

bench: $(VENV)/.tested
	$(PIP) --group benchmark
	$(BIN)/python -m benchmarks

clean:
	rm -rf $(VENV) $(VENV)-oldest out

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(PIP) "pip>=25.1"
	$(PIP) --editable .
	touch $@

# The S3 test server needs the boto3 that fits s3fs; left alone, pip tries hundreds of releases.
# PySODMetrics would bring a second OpenCV, so it comes without its dependencies.
$(VENV)/.tested: $(VENV)/.installed
	$(PIP) --editable ".[all]"
	$(PIP) --group test --group lint \
		"boto3==$$($(BIN)/python -c 'import botocore; print(botocore.__version__)')"
	$(PIP) --no-deps pysodmetrics==1.6.2
	touch $@
