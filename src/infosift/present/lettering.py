"""Users' text in a plot: as typed, in a font that has its characters."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.text import Text

from infosift.present.wording import clipped_apart, escaped, printable

_BUNDLED = "DejaVu Sans"


def label(text: str, most: int = 30) -> str:
    """For a text that stands alone. Names that stand side by side need `labels`."""
    return labels([text], most)[0]


def labels(texts: Sequence[str], most: int = 30) -> list[str]:
    """Names that differ still do: a character that no installed font has is spelled as its code."""
    drawable = ["".join(c if _family_with(c) else escaped(c) for c in printable(text)) for text in texts]
    return clipped_apart(drawable, most)


def letter(ax: Axes) -> None:
    """Gives each text the fonts that it needs, and keeps `$` from starting a formula."""
    for text in ax.findobj(Text):
        needed = {_family_with(character) for character in text.get_text() if not character.isascii()}
        families = [*text.get_fontfamily(), *sorted(filter(None, needed))]
        text.set(fontfamily=families, parse_math=False, usetex=False)


@cache
def _family_with(character: str) -> str | None:
    if character.isascii():
        return _BUNDLED
    for family, path in _regular_fonts():
        with suppress(OSError, RuntimeError):  # Since removed, or a kind of font that matplotlib cannot draw.
            if font_manager.get_font(path).get_char_index(ord(character)):
                return family
    return None


@cache
def _regular_fonts() -> list[tuple[str, str]]:
    """The bundled font first, then those without serifs. "Last Resort" draws a box for every character."""
    fonts = {
        font.name: font.fname
        for font in font_manager.fontManager.ttflist
        if (font.style, font.weight, font.stretch) == ("normal", 400, "normal")
        and "Last Resort" not in font.name
    }
    return sorted(fonts.items(), key=lambda font: (font[0] != _BUNDLED, "Sans" not in font[0], font[0]))
