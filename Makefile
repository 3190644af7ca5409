PYTHON ?= python3
BIN := .venv/bin
NEGPROBE := $(BIN)/python -m core
TORCH := $(shell grep '^torch==' requirements.txt)
CPU_INDEX := https://download.pytorch.org/whl/cpu

DB ?= results.duckdb
MASKED := distilbert-base-cased bert-base-cased roberta-base roberta-large ModernBERT-base \
	bert-large-cased ModernBERT-large
CAUSAL := gpt2 SmolLM2-135M
TRAINED := roberta-base-pairs roberta-large-pairs neg-roberta-large neg-bert-large-cased
CHAT := chat:SmolLM2-360M-Instruct chat:flan-t5-base
SAMPLED := SmolLM2-360M SmolLM2-1.7B chat:SmolLM2-1.7B-Instruct
ITEM_SETS := --items either-or --items everyday --items everyday-in-context

CORPUS := models/wiki-split.txt
PAPER := --corpus $(CORPUS) --recipe paper --adapter
PAIRS := --corpus $(CORPUS) --recipe pairs

.PHONY: run check test lint results adapters benchmark

run: .venv/ready
	$(NEGPROBE) dashboard

check: lint
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile -m "not real and not browser and not slow"

test: .venv/ready
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Every step scores only what is missing, so this resumes wherever it was stopped.
results: .venv/ready
	$(NEGPROBE) run $(MASKED) $(CAUSAL) $(TRAINED) --inside --db $(DB)
	$(NEGPROBE) run $(CHAT) --db $(DB)
	$(NEGPROBE) run $(SAMPLED) $(ITEM_SETS) --db $(DB)
	$(NEGPROBE) run $(SAMPLED) --quick --db $(DB)
	$(NEGPROBE) run SmolLM2-360M --suite paper --ranks 0 --db $(DB)
	$(NEGPROBE) run SmolLM2-360M --suite controls --templates no-distractor --ranks 0 --db $(DB)
	$(NEGPROBE) run roberta-large --suite paper --ranks 0 --protocol published --db $(DB)
	$(NEGPROBE) run $(MASKED) $(TRAINED) --suite paper --ranks 0 --rounds 3 --db $(DB)

# WIKI_SPLIT is the folder of the corpus. docs/results.md says where to get it.
adapters: .venv/ready
	mkdir -p models
	$(BIN)/python -m recipes.wiki_split "$(WIKI_SPLIT)" > $(CORPUS)
	$(NEGPROBE) finetune roberta-base $(PAIRS) --out models/roberta-base-pairs
	$(NEGPROBE) finetune roberta-large $(PAIRS) --sentences 2400 --out models/roberta-large-pairs
	$(NEGPROBE) finetune roberta-large $(PAPER) --out models/neg-roberta-large
	$(NEGPROBE) finetune bert-large-cased $(PAPER) --out models/neg-bert-large-cased

benchmark: .venv/ready
	$(BIN)/pip install --quiet -r benchmarks/requirements.txt
	$(BIN)/python -m benchmarks.scoring
	$(BIN)/python -m benchmarks.causal
	$(BIN)/python -m benchmarks.scaling
	$(BIN)/python -m benchmarks.probe
	$(BIN)/python -m benchmarks.export
	$(BIN)/python -m benchmarks.quick --whole
	$(BIN)/python -m benchmarks.dashboard

# On Linux, PyPI's torch brings gigabytes of CUDA. Without a GPU, try the CPU build first.
.venv/ready: requirements.txt requirements-dev.txt
	$(PYTHON) -m venv .venv
	if [ "$$(uname)" = Linux ] && ! command -v nvidia-smi >/dev/null; then \
	  $(BIN)/pip install --quiet --no-deps --retries 0 --timeout 10 --index-url $(CPU_INDEX) $(TORCH) \
	  || echo "PyTorch's CPU index is out of reach; using pip's usual sources."; \
	fi
	$(BIN)/pip install --quiet -r requirements.txt -r requirements-dev.txt
	touch $@
