"""Users' text as LaTeX. Letters of every script stay as they are."""

import re
import unicodedata

from pylatexenc.latexencode import unicode_to_latex

# Beyond ASCII, pylatexenc would write Russian as macros and Greek as mathematics.
_ESCAPES = str.maketrans(
    {character: unicode_to_latex(character) for character in map(chr, range(32, 127))}
    | dict.fromkeys([*map(chr, range(32)), "\x7f", "\ufffd"], "?")
    | {"\n": " ", "|": r"\textbar{}"}
    | {"−": "$-$", "↓": r"$\downarrow$", "↑": r"$\uparrow$", "→": r"$\to$"}
)
LACKING_LETTERS = (
    r"% A letter that the document has no font for is shown as ?. Load one, as with fontspec.",
    r"\expandafter\def\csname UTFviii@undefined@err\endcsname#1{?}",
    r"\def\TextSymbolUnavailable#1{?}",
)


def latex_text(text: object) -> str:
    return str(text).translate(_ESCAPES)


def printed_width(text: str) -> int:
    """In letters. A Chinese character is as wide as two."""
    return len(text) + sum(unicodedata.east_asian_width(one) == "W" for one in text)


def breakable(text: object, width: int) -> str:
    """As `latex_text`, but a word that is wider than `width` letters may break across lines."""
    words = []
    for word in re.split("([ -])", str(text)):
        is_long = printed_width(word) > width
        pieces = (
            re.findall(rf"(?s).[^_/:.]{{,{width // 2 - 2}}}[_/:.]?", word) if is_long else [word]
        )
        words.append(r"\allowbreak{}".join(map(latex_text, pieces)))
    return "".join(words)
