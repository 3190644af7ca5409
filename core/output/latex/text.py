"""Users' text, made safe for pdflatex."""

import re
import unicodedata

_LATEX_ACCENTS = set("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327")
_LATEX_ESCAPES = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "−": "$-$"},
    **{"↓": r"$\downarrow$", "↑": r"$\uparrow$", "→": r"$\to$", "–": "--", "…": r"\ldots{}"},
    **{"“": "``", "”": "''", "‘": "`", "’": "'"},
    **{"[": "{[}", "]": "{]}", "*": "{*}", "\n": " "},
}
_NATURAL_BREAKS = "_/:.,"


def latex_text(text: object) -> str:
    def escaped(character: str) -> str:
        if character in _LATEX_ESCAPES:
            return _LATEX_ESCAPES[character]
        # pdflatex stops at a character that its default fonts lack.
        base, *accents = list(unicodedata.normalize("NFD", character))
        is_latin = " " <= base <= "~" and character < "\u0180" and set(accents) <= _LATEX_ACCENTS
        return character if is_latin or character in "ßæÆøØłŁœŒ" else f"(U+{ord(character):04X})"

    return "".join(map(escaped, str(text)))


def breakable(text: object, longest: int) -> str:
    """As `latex_text`, but a word of over `longest` characters may be broken across lines."""
    pieces = []
    for word in re.split(r"([ -])", str(text)):
        if len(word) <= 1 or len(latex_text(word)) <= longest:
            pieces.append(latex_text(word))
            continue
        for character in word:
            is_natural = character in _NATURAL_BREAKS
            pieces += [latex_text(character), r"\allowbreak{}" if is_natural else r"\penalty500{}"]
    return "".join(pieces)
