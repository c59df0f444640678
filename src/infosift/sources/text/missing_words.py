"""The words that people and programs write for a missing value, in lower case."""

_TYPED = ("na", "n/a", "n.a.", "none", "nil", "missing", "?", "-", "--", "---", ".", "..", "...")
_DASHES = ("\N{EN DASH}", "\N{EM DASH}")
_PRINTED = ("nan", "-nan", "nat", "null", "(null)", "<na>", r"\n")
_SHEET_ERRORS = (
    "#n/a #na #div/0! #value! #ref! #name? #num! #null! #spill! #calc! #error! #nv #wert! #valeur!"
)

MISSING_WORDS = (*_TYPED, *_DASHES, *_PRINTED, *_SHEET_ERRORS.split())
