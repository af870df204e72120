"""Which fixtures are one match, by names alone, so that no figure rests on a table of aliases."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ledger.football.clubs import Clubs, normalise
from ledger.football.joining import MatchIndex
from ledger.football.matches import WINDOW_DAYS, Match, match_day
from ledger.record.entries import Result, match_of
from ledger.record.rules import FixtureState


class _Spellings(Clubs):
    def key(self, name: str) -> str:
        return normalise(name)


def same_matches(fixtures: Sequence[FixtureState]) -> list[list[FixtureState]]:
    """Return each set of several fixtures whose clubs and day, or whose results', are the same."""
    index: MatchIndex[int] = MatchIndex(_Spellings())
    groups: dict[int, list[FixtureState]] = {}
    for fixture in _near_another(fixtures):
        group = groups[fixture.seq] = [fixture]
        names = {fixture.first}
        if isinstance(fixture.ruling, Result):
            names.add(match_of(fixture.ruling))
        for match in names:
            for other in index.exact(match):
                if groups[other] is not group:
                    smaller, group = sorted((group, groups[other]), key=len)
                    group += smaller
                    groups.update((member.seq, group) for member in smaller)
        for match in names:
            index.add(match, fixture.seq)
    return list({id(group): group for group in groups.values() if len(group) > 1}.values())


def _near_another(fixtures: Sequence[FixtureState]) -> list[FixtureState]:
    """Return the few fixtures worth a closer look, which spares indexing a million."""
    settled = [row for row, fixture in enumerate(fixtures) if type(fixture.ruling) is Result]
    named: list[Match | Result] = [fixture.first for fixture in fixtures]
    named += (fixture.ruling for fixture in fixtures if type(fixture.ruling) is Result)
    row = np.array([*range(len(fixtures)), *settled], np.int64)
    day = np.array([match_day(match.kickoff, match.timed) for match in named], np.int64)
    pair = _club_codes([m.home for m in named]) * len(named) + _club_codes([m.away for m in named])
    order = np.lexsort((day, pair))
    row, near = row[order], (np.diff(pair[order]) == 0) & (np.diff(day[order]) <= WINDOW_DAYS)
    near &= row[1:] != row[:-1]
    return [fixtures[n] for n in np.union1d(row[1:][near], row[:-1][near]).tolist()]


def _club_codes(names: list[str]) -> np.ndarray:
    codes, distinct = pd.factorize(np.array(names, object))
    return pd.factorize(np.array([normalise(name) for name in distinct], object))[0][codes]
