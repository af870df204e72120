"""What a bet is on, and the one function that grades it."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from ledger.errors import InputError

QUARTER = 0.25
_LINE = r"(?:0|[1-9][0-9]?)(?:\.25|\.5|\.75)?"
_GOALS = r"(?:0|[1-9][0-9]?)"
_SPELLING = re.compile(
    rf"1x2 (?:home|draw|away)|dc (?:1X|X2|12)|dnb (?:home|away)|btts (?:yes|no)"
    rf"|total (?:over|under) (?!0\Z){_LINE}|ah (?:home|away) (?!-0\Z)-?{_LINE}"
    rf"|score {_GOALS}-{_GOALS}"
)
_COVERS = {"home": "1", "draw": "X", "away": "2"}

Grade = Literal["won", "half_won", "push", "half_lost", "lost"]
_GRADES: dict[int, Grade] = {2: "won", 1: "half_won", 0: "push", -1: "half_lost", -2: "lost"}
# The shares of the stake that win, and that come back.
SHARES: dict[Grade, tuple[float, float]] = {
    "won": (1.0, 0.0),
    "half_won": (0.5, 0.5),
    "push": (0.0, 1.0),
    "half_lost": (0.0, 0.5),
    "lost": (0.0, 0.0),
}


class Pick(NamedTuple):
    """A selection. `str` gives its one stored spelling, such as `ah away -0.25`.

    Kinds and sides: `1x2` home, draw, away; `dc` 1X, X2, 12; `dnb` and `ah` home, away;
    `total` over, under; `btts` yes, no; `score` such as 2-1. A handicap's line is added to
    the goals of the side picked.
    """

    kind: str
    side: str
    line: float = 0.0

    def __str__(self) -> str:
        if self.kind in ("total", "ah"):
            return f"{self.kind} {self.side} {self.line + 0.0:g}"  # Adding zero unsigns -0.
        return f"{self.kind} {self.side}"

    @property
    def family(self) -> str:
        """The kind of market, which gives away neither side nor line."""
        return {"dc": "1x2", "dnb": "1x2"}.get(self.kind, self.kind)


@lru_cache(maxsize=4096)
def stored_pick(text: str) -> Pick:
    """Read a pick from its stored spelling, and from no other."""
    if not _SPELLING.fullmatch(text):
        raise InputError(f"{text!r} is not a pick that can be graded.")
    kind, side, *line = text.split(" ")
    return Pick(kind, side, *map(float, line))


def split_line(line: float) -> tuple[float, float]:
    """Return the lines that the halves of a stake are on: -0.75 is half on -1, half on -0.5."""
    return (line - QUARTER, line + QUARTER) if line % 0.5 else (line, line)


@lru_cache(maxsize=65536)
def grade(pick: Pick, home_goals: int, away_goals: int, lay: bool = False) -> Grade:
    """Grade a pick on the 90-minute score. A lay wins what the backer loses."""
    halves = sum(_half(pick, line, home_goals, away_goals) for line in split_line(pick.line))
    return _GRADES[-halves if lay else halves]


def unit_return(result: Grade, odds: float) -> float:
    """Return what one unit at risk pays back, stake included."""
    won, refunded = SHARES[result]
    return won * odds + refunded


def _half(pick: Pick, line: float, home: int, away: int) -> int:
    """Return 1, 0 or -1 as a half stake on a whole or half line wins, pushes or loses."""
    margin: float
    match pick.kind:
        case "ah" | "dnb":
            margin = (home - away if pick.side == "home" else away - home) + line
        case "total":
            margin = home + away - line if pick.side == "over" else line - home - away
        case "btts":
            margin = 1 if (home > 0 and away > 0) == (pick.side == "yes") else -1
        case "score":
            margin = 1 if pick.side == f"{home}-{away}" else -1
        case _:
            outcome = "1" if home > away else "2" if away > home else "X"
            margin = 1 if outcome in _COVERS.get(pick.side, pick.side) else -1
    return (margin > 0) - (margin < 0)
