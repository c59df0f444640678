"""Column names, made distinct, and how messages list them."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from infosift.phrases import listing


@lru_cache(maxsize=4)
def numbered(count: int) -> tuple[str, ...]:
    return tuple(map("x{}".format, range(count)))


def distinct(names: Sequence[str]) -> tuple[Sequence[str], tuple[str, ...]]:
    """The names, with x3 for a blank and a.1 for a second a, and the notice that repeats deserve."""
    taken = set(names)
    if len(taken) == len(names) and "" not in taken:
        return names, ()
    seen: Counter[str] = Counter()
    settled, renamed = [], []
    for position, given in enumerate(names):
        name = stem = given or f"x{position}"
        while name in taken and (name != given or seen[given]):
            name = f"{stem}.{max(seen[stem], 1)}"
            seen[stem] += name in taken
        seen[stem] = max(seen[stem], 1)
        taken.add(name)
        settled.append(name)
        if given and name != given:
            renamed.append(name)
    notice = (
        f"Column names repeat, so the later ones are called {listed(renamed)}. Leave any out with ignore=."
    )
    return settled, (notice,) if renamed else ()


def listed(texts: Sequence[str], *, most: int = 5) -> str:
    """'"a", "b" and 3 more'."""
    shown = [f'"{text if len(text) <= 60 else text[:57] + "..."}"' for text in texts]
    return listing(shown, most)


def quoted_numbers_notice(names: Sequence[str]) -> str:
    return (
        f"The numbers in {listed(names)} are written as strings, so they were read as labels. "
        "To read them as numbers, pass numeric=."
    )
