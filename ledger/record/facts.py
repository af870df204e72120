"""What became of each fixture's match: by the owner's entries, or checked against the reader's."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, timedelta
from functools import cache, cached_property
from itertools import chain
from math import inf
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike

from ledger.football.markets import Quote
from ledger.football.matches import DAY, Match
from ledger.football.picks import Pick
from ledger.record.entries import Void
from ledger.record.grouping import same_matches
from ledger.record.lookup import Answer, Results
from ledger.record.states import FixtureState, Played

if TYPE_CHECKING:
    import pandas as pd

OVERDUE_AFTER = timedelta(weeks=1)
ZONE_DOUBT = timedelta(hours=1)

STATUSES = ("scored", "open", "overdue", "void", "late", "withdrawn", "unrevealed", "superseded")
SCORED, OPEN, OVERDUE, VOID, LATE, WITHDRAWN, UNREVEALED, SUPERSEDED = range(8)


class Facts(Struct, gc=False):
    """One fixture's row of a `FactTable`. Times are Unix seconds."""

    fixture: FixtureState
    ruling: Played | Void | None
    answer: Answer | None
    """What the reader's sources say, if the reader gave any."""
    match: int
    """Shared by the fixtures that are one match."""
    status: int
    """SCORED, OPEN, OVERDUE or VOID."""
    kickoff: float
    """What a proof must precede. Where the time is unknown, the start of the day."""
    late_from: float
    first_result: float
    """The `seq` after which nothing more counts on this match."""
    confirmed: bool
    """The reader's sources show the match played, or not, as the status has it."""
    unchecked: bool
    """It has a result or void, the reader gave sources, and they do not confirm it."""
    goals: tuple[int, int] | None

    @property
    def kickoff_shown(self) -> tuple[datetime, bool]:
        """`kickoff`, and whether it is a time of day rather than the start of a date."""
        stated = [self.fixture.current]
        stated += [self.ruling.match] if isinstance(self.ruling, Played) else []
        stated += [row.report.match for row in self.answer.rows] if self.answer else []
        return next((m.kickoff, m.timed) for m in stated if m.kickoff.timestamp() == self.kickoff)

    @property
    def closing(self) -> tuple[Quote, ...]:
        return _closing(self.ruling, self.answer)


def _closing(ruling: Played | Void | None, answer: Answer | None) -> tuple[Quote, ...]:
    if ruling and answer and answer.kind == "played":
        return answer.rows[0].report.closing
    return ruling.closing if type(ruling) is Played else ()


class FactTable(Mapping[int, Facts]):
    """The facts by fixture. In `columns`, unknown goals are -1.

    With `results`, each match's identity, kickoff, score and prices are the reader's wherever
    the reader has them.
    """

    def __init__(
        self, fixtures: Iterable[FixtureState], as_of: datetime, results: Results | None = None
    ) -> None:
        self._fixtures = list(fixtures)
        self._seqs = np.array([fixture.seq for fixture in self._fixtures], np.int64)
        self.rulings = [fixture.ruling for fixture in self._fixtures]
        self.answers = [results.ask(f.first) if results else None for f in self._fixtures]
        columns = self._joined()
        columns |= self._by_the_rulings(as_of.timestamp())
        for row, answer in enumerate(self.answers if results else ()):
            if answer:
                _overrule(columns, row, answer)
        self.columns = columns

    @cached_property
    def frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.columns, index=pd.Index(self._seqs), copy=False)

    def rows_of(self, seqs: ArrayLike) -> np.ndarray:
        """Return where in the columns each of these fixtures stands."""
        return np.asarray(np.searchsorted(self._seqs, seqs), np.int32)

    def closing(self, row: int) -> tuple[Quote, ...]:
        return _closing(self.rulings[row], self.answers[row])

    def best(self, row: int) -> dict[Pick, float]:
        """Return the best price for each pick in any of the reader's sources."""
        answer, best = self.answers[row], dict[Pick, float]()
        for found in answer.rows if answer and answer.kind == "played" else ():
            best |= {pick: max(odds, best.get(pick, 0)) for pick, odds in found.report.best.items()}
        return best

    def __getitem__(self, seq: int) -> Facts:
        return self._rows[seq]

    def __iter__(self) -> Iterator[int]:
        return (fixture.seq for fixture in self._fixtures)

    def __len__(self) -> int:
        return len(self._fixtures)

    @cached_property
    def _rows(self) -> dict[int, Facts]:
        names = "match", "state", "kickoff", "late_from", "first_result", "confirmed", "unchecked"
        scores = zip(
            self.columns["home_goals"].tolist(), self.columns["away_goals"].tolist(), strict=True
        )
        goals = (score if score[0] >= 0 else None for score in scores)
        columns = (self.columns[name].tolist() for name in names)
        rows = map(Facts, self._fixtures, self.rulings, self.answers, *columns, goals)
        return dict(zip(self, rows, strict=True))

    def _joined(self) -> dict[str, np.ndarray]:
        """Give the fixtures of one match one id, and the latest result that any of them has."""
        match = self._seqs.copy()
        first_result = np.array([f.first_result or inf for f in self._fixtures], np.float64)
        for group in self._groups():
            rows = self.rows_of([fixture.seq for fixture in group])
            match[rows], first_result[rows] = match[rows].min(), first_result[rows].min()
            if results := [f.ruling for f in group if isinstance(f.ruling, Played)]:
                latest = max(results, key=lambda result: result.seq)
                for row in rows:
                    self.rulings[row] = latest
        return {"match": match, "first_result": first_result}

    def _groups(self) -> list[list[FixtureState]]:
        if not any(self.answers):
            return same_matches(self._fixtures)
        by_row: dict[int, list[FixtureState]] = {}
        unmatched = []
        for fixture, answer in zip(self._fixtures, self.answers, strict=True):
            if answer and answer.kind == "played":
                by_row.setdefault(answer.match_id, []).append(fixture)
            else:
                unmatched.append(fixture)
        return [group for group in by_row.values() if len(group) > 1] + same_matches(unmatched)

    def _by_the_rulings(self, as_of: float) -> dict[str, np.ndarray]:
        settled = np.array([type(ruling) is Played for ruling in self.rulings], np.bool_)
        void = np.array([type(ruling) is Void for ruling in self.rulings], np.bool_)
        results = [ruling for ruling in self.rulings if type(ruling) is Played]
        planned, played = (
            _seconds(f.current for f in self._fixtures),
            _seconds(r.match for r in results),
        )
        overdue = as_of > planned + OVERDUE_AFTER.total_seconds()

        late_from = np.full(len(planned), inf)
        late_from[settled] = (
            played + np.array([not r.match.timed for r in results]) * DAY.total_seconds()
        )
        kickoff = planned.copy()
        # A result without a time borrows the fixture's, if that falls on its day.
        on_the_day = (played <= planned[settled]) & (planned[settled] < late_from[settled])
        kickoff[settled] = np.where(on_the_day, planned[settled], played)
        goals = np.full((len(planned), 2), -1, np.int16)
        goals[settled] = np.fromiter(
            chain.from_iterable([r.goals for r in results]), np.int16
        ).reshape(-1, 2)
        return {
            "state": np.select([settled, void, overdue], [SCORED, VOID, OVERDUE], OPEN).astype(
                np.int8
            ),
            "day": np.array([fixture.day for fixture in self._fixtures], np.int32),
            "kickoff": kickoff,
            "late_from": late_from,
            "confirmed": np.zeros(len(planned), np.bool_),
            "unchecked": np.zeros(len(planned), np.bool_),
            "home_goals": goals[:, 0],
            "away_goals": goals[:, 1],
        }


def _seconds(matches: Iterable[Match]) -> np.ndarray:
    kickoffs = [match.kickoff for match in matches]
    return np.fromiter(map(cache(datetime.timestamp), kickoffs), np.float64, len(kickoffs))


def _overrule(columns: dict[str, np.ndarray], row: int, answer: Answer) -> None:
    state = columns["state"][row]
    if state in (SCORED, VOID):
        called_off = state == VOID and answer.kind != "unknown"
        columns["confirmed"][row] = confirmed = answer.kind == "played" or called_off
        columns["unchecked"][row] = not confirmed
    if answer.kind != "played":
        return
    reports = [found.report for found in answer.rows]
    timed = [report for report in reports if report.match.timed]
    # Where the reader's sources differ, a proof must beat them all and an accusation none.
    columns["kickoff"][row] = min(r.match.kickoff for r in timed or reports).timestamp()
    started = max(r.match.surely_started + ZONE_DOUBT * r.zone_inferred for r in timed or reports)
    columns["late_from"][row] = min(
        started.timestamp(), inf if timed else columns["late_from"][row]
    )
    if state in (SCORED, VOID) and reports[0].goals:
        columns["state"][row] = SCORED
        columns["home_goals"][row], columns["away_goals"][row] = reports[0].goals
