"""Where the reader's own results contradict a record, and where they only raise an eyebrow."""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from ledger.record.entries import Void
from ledger.record.facts import LATE, SCORED, VOID, WITHDRAWN, Facts
from ledger.record.states import Played
from ledger.record.track import Problem, TrackRecord
from ledger.record.wording import dated

ODDS_TOLERANCE = 1.10
CLOSING_TOLERANCE = 1.05


class Crosscheck(Struct):
    """Matches are counted if they have a forecast or bet, and a result or void."""

    checked: int
    unchecked: int
    problems: list[Problem]
    """Contradictions that change a scored entry. Any of these fails the record."""
    flags: list[Problem]


def crosscheck(track: TrackRecord) -> Crosscheck:
    ruled = [track.facts[seq] for seq in track.used_fixtures if track.facts[seq].ruling]
    problems = dict.fromkeys([*_problems(track), *filter(None, map(_never_played, ruled))])
    flags = [flag for facts in ruled for flag in _flags(track, facts) if flag not in problems]
    padded = track.bets[track.bets["over_best"] > ODDS_TOLERANCE]
    flags += (
        Problem(seq, f"its odds are {ratio - 1:.0%} above the best price that your source lists.")
        for seq, ratio in zip(padded["seq"], padded["over_best"], strict=True)
    )
    return Crosscheck(
        checked=len({facts.match for facts in ruled if facts.confirmed}),
        unchecked=len({facts.match for facts in ruled if not facts.confirmed}),
        problems=sorted(problems, key=lambda problem: problem.seq or 0),
        flags=sorted(set(flags), key=lambda flag: (flag.seq or 0, flag.reason)),
    )


def _problems(track: TrackRecord) -> Iterator[Problem]:
    positions = track.log.book.positions
    for claimed, found, figure in (
        (track.owners.forecasts, track.forecasts, "outcome"),
        (track.owners.bets, track.bets, "returned"),
    ):
        columns = ["seq", "status", figure]
        both = claimed[columns].merge(found[[*columns, "fixture"]], on="seq")
        was, now = both["status_x"], both["status_y"]
        differs = ~np.isclose(both[f"{figure}_x"], both[f"{figure}_y"], rtol=1e-12)
        late = (was == SCORED) & (now == LATE)
        withdrawn_late = (was == WITHDRAWN) & (now == SCORED)
        regraded = was.isin([SCORED, VOID]) & differs & ~late
        for seq, fixture, is_late, is_regraded in zip(
            *(
                column[late | withdrawn_late | regraded]
                for column in (both["seq"], both["fixture"], late, regraded)
            ),
            strict=True,
        ):
            legs = (fixture,) if figure == "outcome" else positions[seq].fixtures
            first = min((track.facts[leg] for leg in legs), key=lambda facts: facts.late_from)
            if is_regraded:
                yield from filter(None, (_false_ruling(track, track.facts[leg]) for leg in legs))
            else:
                what = "it is scored, but was made" if is_late else "it was withdrawn"
                yield Problem(seq, f"{what} after {dated(first.fixture.first)} had kicked off.")


def _false_ruling(track: TrackRecord, facts: Facts) -> Problem | None:
    claimed = track.owners.facts[facts.fixture.seq]
    if not (claimed.ruling and facts.answer and facts.goals) or claimed.goals == facts.goals:
        return None
    said = "void" if isinstance(claimed.ruling, Void) else "{}-{}".format(*claimed.ruling.goals)
    score = "{}-{}".format(*facts.goals)
    where = facts.answer.rows[0] if facts.answer.rows else "another of its entries"
    return Problem(
        claimed.ruling.seq, f"it has {dated(facts.fixture.first)} {said}, but {where} has {score}."
    )


def _never_played(facts: Facts) -> Problem | None:
    """Find a score on a day for which the reader's source says that the match was called off."""
    if isinstance(facts.ruling, Played) and facts.answer and facts.answer.kind == "not-played":
        row = facts.answer.rows[0]
        called_off = row.report.status in ("postponed", "cancelled")
        if called_off and facts.ruling.match.day <= row.report.match.day:
            said = f"it has a score for {dated(facts.fixture.first)}"
            return Problem(facts.ruling.seq, f"{said}, but {row} has it {row.report.status}.")
    return None


def _flags(track: TrackRecord, facts: Facts) -> Iterator[Problem]:
    if harmless := _false_ruling(track, facts):
        yield harmless
    if (
        isinstance(facts.ruling, Played)
        and facts.unchecked
        and facts.answer
        and facts.answer.rows
        and not _never_played(facts)
    ):
        said = f"it has a score for {dated(facts.fixture.first)}"
        yield Problem(
            facts.ruling.seq, f"{said}, which your source does not confirm. {facts.answer.reason}"
        )
    claimed = track.owners.facts[facts.fixture.seq]
    listed = {quote.market: quote.odds for quote in facts.closing}
    for quote in claimed.closing:
        ratios = np.divide(quote.odds, listed.get(quote.market, quote.odds))
        if claimed.ruling and np.maximum(ratios, 1 / ratios).max() > CLOSING_TOLERANCE:
            yield Problem(
                claimed.ruling.seq,
                f"its closing {quote.market} prices for {dated(facts.fixture.first)} are not "
                "those of your source, which are used instead.",
            )
