"""Choices and limits that the command line shows, kept light so that `--help` is quick."""

from enum import StrEnum

DEFAULT_TOP = 10
MAX_TOP = 100

# How `negprobe dashboard` hands its options to the server.
DB_VARIABLE = "NEGPROBE_DB"
PRELOAD_VARIABLE = "NEGPROBE_PRELOAD"
PUBLIC_VARIABLE = "NEGPROBE_PUBLIC"
TALK_VARIABLE = "NEGPROBE_TALK"


class Level(StrEnum):
    SENTENCES = "sentences"
    RATES = "rates"
    SUMMARY = "summary"
    TWINS = "twins"
    ITEMS = "items"
    PROFESSIONS = "professions"
    ACCURACY = "accuracy"


ITEM_LEVELS = (Level.ITEMS, Level.ACCURACY)
"""The levels that are about item sets, which have no people, cohorts or protocols."""


class Format(StrEnum):
    CSV = "csv"
    JSON = "json"
    PARQUET = "parquet"
    LATEX = "latex"


ENDINGS = {
    Format.CSV: (".csv", ".txt"),
    Format.JSON: (".json", ".txt"),
    Format.PARQUET: (".parquet", ".pq"),
    Format.LATEX: (".tex", ".latex", ".txt"),
}
"""What the name of an exported file may end in, if it has an ending."""


class Width(StrEnum):
    """What a figure must be legible at."""

    COLUMN = "column"
    PAGE = "page"


class Recipe(StrEnum):
    """What `finetune` trains a model on."""

    PAPER = "paper"
    PAIRS = "pairs"
