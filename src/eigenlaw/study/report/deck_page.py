"""One 16:9 page, written from the top down. Lengths are in points."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from eigenlaw.plots.labels import literal
from eigenlaw.plots.style import BLUE, GREY, INK
from eigenlaw.study.report.markup import pieces

WIDTH, HEIGHT, MARGIN = 960, 540, 36
_ROOM = WIDTH - 2 * MARGIN
_SPACING = 1.3


class Page:
    def __init__(self, title: str = "", footer: str = "") -> None:
        from matplotlib.figure import Figure

        self.figure, self.top = Figure(figsize=(WIDTH / 72, HEIGHT / 72)), HEIGHT - 16.0
        self._text(literal(footer), MARGIN, 10, 10, GREY)
        if title:
            self.line(title, 25, BLUE, weight="bold")

    def line(self, text: str, size: float, colour: str = INK, *, weight: str = "normal", centred: bool = False) -> None:
        """It shrinks to fit the page's width."""
        size *= min(1, _ROOM / (size * _extent(text, weight)[0]))
        width, height, descent = (size * each for each in _extent(text, weight))
        above, below = max(height - descent, size), max(descent, 0.25 * size)
        self._text(text, (WIDTH - width) / 2 if centred else MARGIN, self.top - above, size, colour, weight)
        self.top -= above + below + 6

    def paragraph(self, sentence: str, size: float, *, left: float = MARGIN, right: float = WIDTH - MARGIN) -> None:
        for line in wrapped(sentence, (right - left) / size):
            self._text(line, left, self.top - size, size, INK)
            self.top -= _SPACING * size

    def bullets(self, sentences: list[str], size: float) -> None:
        """They shrink to fit what is left of the page."""
        while size > 9 and sum(depth(each, size, _ROOM - 24) + 0.7 * size for each in sentences) > self.top - 30:
            size -= 1
        for sentence in sentences:
            self._text("•", MARGIN, self.top - size, size, BLUE)
            self.paragraph(sentence, size, left=MARGIN + 24)
            self.top -= 0.7 * size

    def number(self, number: int) -> None:
        self._text(str(number), WIDTH - MARGIN, 10, 10, GREY)

    def _text(self, text: str, x: float, y: float, size: float, colour: str, weight: str = "normal") -> None:
        self.figure.text(x / WIDTH, y / HEIGHT, text, size=size, color=colour, weight=weight, va="baseline")


def depth(sentence: str, size: float, width: float = _ROOM) -> float:
    return _SPACING * size * len(list(wrapped(sentence, width / size)))


def wrapped(sentence: str, width: float) -> Iterator[str]:
    """Lines of at most `width` font sizes, for Matplotlib. No formula is broken."""
    forms: dict[str, Any] = {
        "math": lambda piece: "$" + piece.replace(" ", "\0") + "$",
        "term": lambda piece: " ".join(rf"$\mathbf{{{word}}}$" for word in piece.split()),
        "text": literal,
    }
    line, used = "", 0.0
    for word in re.findall(r"[^ \n]+", "".join(forms[kind](piece) for kind, piece in pieces(sentence))):
        word = word.replace("\0", " ")
        length = _extent(word)[0] + 0.4
        if line and used + length > width:
            yield line
            line, used = "", 0.0
        line, used = f"{line} {word}".lstrip(), used + length
    if line:
        yield line


@cache
def _extent(text: str, weight: str = "normal") -> tuple[float, float, float]:
    """Width, height and descent, in font sizes."""
    from matplotlib.cbook import is_math_text
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    font = FontProperties(size=1, weight=weight)
    return text_to_path.get_text_width_height_descent(text, font, ismath=is_math_text(text))
