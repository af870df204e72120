"""What can be told from club names alone, with no table of clubs."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache

_DOTTED_INITIALS = re.compile(r"\b(?:[a-z]\.)+[a-z]\b")
_ASCII_WORD = re.compile(r"[a-z0-9]+")
_APOSTROPHES = str.maketrans(dict.fromkeys("'`´‘’ʼ\u00ad\u200b") | {"&": " and "})
# Unicode does not take these letters apart.
_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "ħ": "h", "æ": "ae", "œ": "oe", "þ": "th"}
)
_SPELT_OUT = {"utd": "united", "saint": "st", "sankt": "st"}
_PREFIXES = ("football club ", "1 fc ", "fc ", "cf ")
_SUFFIXES = (" football club", " fc", " afc", " cf")
# Without its affix, each of these would be taken for a neighbour.
_NEEDS_AFFIX = frozenset(
    {"paris fc", "los angeles fc", "yokohama fc", "bury afc", "fc eindhoven", "fc kansas city"}
)


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SQUADS = {
    **dict.fromkeys(_words("w women womens ladies wfc lfc fem femenino feminino"), "women"),
    **dict.fromkeys(_words("femeni feminin feminine feminines femminile frauen vrouwen"), "women"),
    **dict.fromkeys(_words("b ii 2"), "b"),
    **dict.fromkeys(_words("c iii 3"), "c"),
    **dict.fromkeys(_words("res reserve reserves"), "reserves"),
    **{f"u{age}{plural}": f"u{age}" for age in range(14, 24) for plural in ("", "s")},
}
_SQUAD_WORDS = frozenset(_SQUADS) | _words(
    "f youth academy jong jugend junior juvenil primavera amateure am castilla promesas mestalla "
    "colts futures nxt next under sub xi legends futsal beach esports srl olympic girls dames "
    "damen dff kvinner u"
)
_LINKS = _words("and of the de del da do di la le el y e")
# Words that many clubs share, and that tell neighbours apart.
_CLUB_WORDS = _words(
    "united city town county rovers wanderers rangers athletic albion borough villa wednesday "
    "north south east west end central park academical thistle victoria celtic star afc real "
    "atletico sporting racing deportivo union inter olympique stade dynamo dinamo lokomotiv "
    "spartak cska sparta slavia rapid hapoel maccabi borussia eintracht fortuna juniors"
)
_LEGAL_FORMS = _words(
    "fc cf sc ac as us ss ssc cd ud sd rc ca ec sv vfb vfl tsv fsv fk sk nk bk if ik ff ifk kv "
    "club calcio"
)
_COMMON = _CLUB_WORDS | _LEGAL_FORMS | _words("st san santa new al")


def plain_words(text: str) -> list[str]:
    """Split text into lower-case words without accents or punctuation."""
    text = fold(text.translate(_APOSTROPHES))
    if "." in text:
        text = _DOTTED_INITIALS.sub(lambda found: found[0].replace(".", ""), text)
    if text.isascii():
        return _ASCII_WORD.findall(text)
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in text).split()


def fold(text: str) -> str:
    """Drop case, and accents on Latin and Greek letters. Elsewhere a mark makes another letter."""
    if text.isascii():
        return text.lower()
    kept: list[str] = []
    for char in unicodedata.normalize("NFKD", text).casefold().translate(_LETTERS):
        if not (unicodedata.combining(char) and kept and kept[-1] < "\u0400"):
            kept.append(char)
    return unicodedata.normalize("NFC", "".join(kept))


@lru_cache(maxsize=65536)
def normalise(name: str) -> str:
    """Return a name without case, accents, punctuation or an FC that adds nothing.

    Other initials stay, since they can be all that tells two clubs apart: AFC Liverpool,
    Barcelona SC, GFC Ajaccio.
    """
    text = " ".join(_SPELT_OUT.get(word, word) for word in plain_words(name))
    while text not in _NEEDS_AFFIX and (shorter := _without_affix(text)) != text:
        text = shorter
    return text or " ".join(name.casefold().split()) or name


def _without_affix(text: str) -> str:
    for suffix in _SUFFIXES:
        if text.endswith(suffix):
            return text.removesuffix(suffix)
    for prefix in _PREFIXES:
        if text.startswith(prefix):
            return text.removeprefix(prefix)
    return text


def split_squad(name: str) -> tuple[str, str]:
    """Split a normalised name into its club and its squad (`women`, `b`, `u21`), if any."""
    club, _, last = name.rpartition(" ")
    if club and last in _SQUADS:
        return normalise(club), _SQUADS[last]
    return name, ""


def distinctive_words(name: str) -> set[str]:
    """Return the words of a normalised name that say which club it is."""
    return {
        word
        for word in name.split()
        if len(word) > 1 and word not in _COMMON and word not in _LINKS and not word.isdigit()
    }


def club_words(name: str) -> frozenset[str]:
    """Return the words of a normalised name that are like United, City and Real."""
    return _CLUB_WORDS.intersection(name.split())


def only_decorates(long: str, short: str) -> bool:
    """Tell whether `long` is `short` with nothing added but words like United or SC."""
    added = Counter(long.split()) - Counter(short.split())
    return shortens(short, long) and _COMMON.issuperset(added)


def shortens(short: str, long: str) -> bool:
    """Tell whether one normalised name is another with words left out or abbreviated.

    A lone word must be whole, or initials: Chester does not shorten Chesterfield. A word that
    marks another squad cannot be left out.
    """
    words = [word for word in short.split() if word not in _LINKS]
    spare = [word for word in long.split() if word not in _LINKS]
    if len(words) == 1 and len(spare) > 2 and short == "".join(word[0] for word in spare):
        return _SQUAD_WORDS.isdisjoint(spare)
    abbreviations = []
    for word in words:
        if word in spare:
            spare.remove(word)
        else:
            abbreviations.append(word)
    if abbreviations:
        anchored = distinctive_words(short).difference(abbreviations)
        if not anchored and (len(words) == 1 or min(map(len, abbreviations)) < 3):
            return False
    for word in abbreviations:
        full = next((other for other in spare if _abbreviates(word, other)), None)
        if full is None:
            return False
        spare.remove(full)
    return bool(words) and _SQUAD_WORDS.isdisjoint(spare)


def _abbreviates(short: str, word: str) -> bool:
    """Sheff abbreviates Sheffield, and Rvs Rovers."""
    if not (short.isalpha() and word.isalpha()) or short in _SQUADS or word in _SQUAD_WORDS:
        return False
    if len(word) - len(short) < 2:
        return False
    if word.startswith(short):
        return True
    letters = iter(word)
    same_ends = short[0] == word[0] and short[-1] == word[-1]
    contracted = 3 <= len(short) <= 5 and set(short[2:]).isdisjoint("aeiou")
    return same_ends and contracted and all(letter in letters for letter in short)
