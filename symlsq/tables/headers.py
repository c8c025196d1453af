"""Headers: the title and the unit in one, and a distinct name for every column."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

_BRACKETED_UNIT = re.compile(r"([^(\[]*[^(\[\s])\s*(?:\((.*)\)|\[(.*)\])")
_SLASHED_UNIT = re.compile(r"([^/]*[^/\s]) / (\S.*)")

_PREFIXED = (
    "m|g|s|A|K|mol|Hz|N|Pa|J|W|C|V|F|Ω|[Oo]hms?|S|T|H|[Ll]|M|eV|Bq|Gy|Sv|bar|rad|pc|cal|B|Wh"
)
_WHOLE = (
    "sec|min|hr?|d|yr|deg[CF]?|°[CF]?|℃|%|‰|Å|dB|pp[mb]|rpm|cps|psi|atm|[Tt]orr|mmHg|in|ft|lb|oz|mi"
    "|mph|au|AU|a\\.u\\.|px|lx|arcmin|arcsec|USD|EUR|GBP|[$€£]|"
    "(?:second|minute|hour|day|week|month|year|degree|met(?:er|re)|gram|volt|count|unit)s?"
)
_ONE_UNIT = rf"(?:[fpnuµμmcdhkMG]?(?:{_PREFIXED})|{_WHOLE})(?:\^?-?[1-4]|⁻?[¹²³⁴])?"
_UNIT = re.compile(rf"\(.*\)|\[.*\]|(?:1/)?{_ONE_UNIT}(?:[/·*. ]{_ONE_UNIT}){{0,5}}")
_FILLERS = ("value", "values", "data", "obs", "observed", "measured")


def is_unit(text: str) -> bool:
    """Whether text is in brackets, or is made of common units, like "km/h"."""
    return _UNIT.fullmatch(text) is not None


def tidy(header: str) -> str:
    """A header on one line, in the form of Unicode that keyboards give, with nothing invisible."""
    visible = "".join(c for c in " ".join(header.split()) if c.isprintable())
    return unicodedata.normalize("NFC", visible)


def title_and_unit(header: str) -> tuple[str, str]:
    """Split "Time (s)", "Time [s]" or "Time / s"."""
    if header.isidentifier() or len(header) > 200:
        return header, ""
    match = _BRACKETED_UNIT.fullmatch(header) or _SLASHED_UNIT.fullmatch(header)
    return (match[1], match[match.lastindex or 2].strip()) if match else (header, "")


def folded(name: str) -> str:
    """What is left of a name without regard to case, spaces or a unit."""
    title = unicodedata.normalize("NFKC", title_and_unit(name.strip())[0])
    return "".join(title.casefold().replace("_", " ").split())


@lru_cache(maxsize=1024)
def is_near(name: str, header: str) -> bool:
    """Whether a formula's name may well have been meant for a header.

    Short names differ by a letter on purpose (x0, x2, dy), so only longer ones can be slips.
    """
    ours, theirs = _words(name), _words(header)
    if not ours or not theirs:
        return False
    one, other = "".join(ours), "".join(theirs)
    if one == other or (name == "t" and "time" in theirs):
        return True
    stem, _, ending = title_and_unit(header)[0].replace(" ", "_").partition("_")
    if _words(stem) == ours and (ending.lower() in _FILLERS or is_unit(ending.replace("_", "/"))):
        return True  # u_mm, "x value"
    shorter, longer = sorted((one, other), key=len)
    if len(ours) > 1 or len(theirs) > 1 or len(shorter) < 3 or not longer.isalpha():
        return False
    if longer.startswith(shorter):  # temp, Temperature
        return True
    return shorter.isalpha() and len(shorter) > 3 and _is_one_slip_apart(shorter, longer)


@lru_cache(maxsize=1024)
def _words(name: str) -> tuple[str, ...]:
    """A name's words in small letters, without accents, and with Greek letters spelled out."""
    title = unicodedata.normalize("NFKD", title_and_unit(name)[0]).casefold()
    spelled = (
        unicodedata.name(c).split()[-1].lower().replace("lamda", "lambda") if "α" <= c <= "ω" else c
        for c in title
        if not unicodedata.combining(c)
    )
    return tuple(re.findall(r"[^\W_]+", "".join(spelled)))


def _is_one_slip_apart(shorter: str, longer: str) -> bool:
    """A letter left out or two swapped; in words of five letters or more, also a wrong letter."""
    if len(longer) - len(shorter) > 1:
        return False
    at = next((n for n, letter in enumerate(shorter) if letter != longer[n]), len(shorter))
    ours, theirs = shorter[at:], longer[at:]
    swapped = ours[:2] == theirs[1::-1] and ours[2:] == theirs[2:]
    return ours == theirs[1:] or swapped or (len(shorter) > 4 and ours[1:] == theirs[1:])


def distinct_names(headers: Sequence[str]) -> tuple[list[str], dict[str, tuple[str, ...]]]:
    """A name for each column, and the names given in place of each header that is repeated.

    No column keeps a repeated header, so that none is chosen by accident.
    """
    if len({"", *headers}) > len(headers):
        return list(headers), {}
    counts = Counter(headers)
    names: list[str] = []
    repeated: dict[str, list[str]] = {}
    for position, header in enumerate(headers, 1):
        name = header
        if not header or counts[header] > 1:
            name = f"{header or 'col'}{'_' if header else ''}{position}"
            while name in counts:
                name += "_"
            counts[name] = 1
            if header:
                repeated.setdefault(header, []).append(name)
        names.append(name)
    return names, {header: tuple(given) for header, given in repeated.items()}
