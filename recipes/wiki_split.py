"""Print the corpus of the models that we trained: the sentences of WikiSplit, as plain text.

Run it from the top of a clone: `python -m recipes.wiki_split FOLDER > corpus.txt`. FOLDER holds
three files of github.com/google-research-datasets/wiki-split (Botha et al., 2018; CC BY-SA 4.0).
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

FILES = ("test.tsv", "tune.tsv", "validation.tsv")
# WikiSplit sets every mark and ending apart with spaces, and writes a double quote as two singles.
_REPAIRS = {
    r"'' (.*?) ''": r'"\1"',
    r" (?=[.,;:!?%)\]]|n't\b|'(?:s|re|ve|ll|d|m)\b)": "",
    r"(?<=[(\[$]) ": "",
    r"(?<=\w) ([-/]) (?=\w)": r"\1",
    r"(?<=s) '(?= )": "'",
    r"\bcan not\b": "cannot",
}


def sentences(folder: Path) -> Iterator[str]:
    """A line's second column holds two sentences, which are its first column's, split in two."""
    for name in FILES:
        for line in (folder / name).read_text(encoding="utf-8").splitlines():
            for sentence in line.split("\t")[1].split(" <::::> "):
                for spaced, plain in _REPAIRS.items():
                    sentence = re.sub(spaced, plain, sentence)
                yield sentence


if __name__ == "__main__":
    sys.stdout.buffer.write("\n\n".join(sentences(Path(sys.argv[1]))).encode() + b"\n")
