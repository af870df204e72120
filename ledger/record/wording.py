"""Times, counts and figures as messages and reports spell them."""

from datetime import datetime, timedelta
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from ledger.football.matches import Match

if TYPE_CHECKING:
    from ledger.scoring.estimate import Estimate

SIMULATED = "This ledger runs on a simulated clock. It is a demonstration, not a real record."


def plural(count: int, noun: str, nouns: str = "") -> str:
    return f"{count:,} {noun if count == 1 else nouns or noun + 's'}"


def duration(span: timedelta) -> str:
    seconds = int(abs(span).total_seconds())
    for unit, length in (("day", 86_400), ("hour", 3_600), ("minute", 60)):
        if seconds >= 2 * length:
            return plural(seconds // length, unit)
    return plural(seconds, "second")


def local_time(moment: datetime, zone: str = "UTC", timed: bool = True) -> str:
    return moment.astimezone(ZoneInfo(zone)).strftime("%Y-%m-%d %H:%M %Z" if timed else "%Y-%m-%d")


def dated(match: Match) -> str:
    """Name a match and its UTC day."""
    return f"{match} on {datetime.fromordinal(match.day):%Y-%m-%d}"


def percent(rate: float | None) -> str:
    return "n/a" if rate is None else f"{rate:+.1%}"


def band(estimate: "Estimate", spelling: str) -> str:
    """Spell an estimate as `+10.0% (95%: +1.2% to +18.6%)`, in a format such as `+.1%`."""
    if estimate.value is None:
        return "n/a"
    if estimate.low is None or estimate.high is None:
        return f"{estimate.value:{spelling}}"
    low, high = format(estimate.low, spelling), format(estimate.high, spelling)
    return f"{estimate.value:{spelling}} (95%: {low} to {high})"


def evidence(e_value: float) -> str:
    if e_value >= 1e6:
        return "over a million"
    return f"{e_value:,.0f}" if e_value >= 100 else f"{e_value:.{1 if e_value >= 1 else 2}f}"
