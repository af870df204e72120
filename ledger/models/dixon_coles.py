"""Dixon and Coles's goals model, with time decay, shrinkage and ratings across divisions."""

from typing import Annotated, ClassVar, NamedTuple

import numpy as np
import pandas as pd
from msgspec import Meta

from ledger.models.forecaster import P_COLUMNS, BuiltIn
from ledger.models.goal_fit import MOST_GOALS, Fit, Prior, Scores, maximise, score_grid
from ledger.scoring.arrays import Floats, Ints

Share = Annotated[float, Meta(ge=0, le=1)]
Penalty = Annotated[float, Meta(ge=0, le=1e6)]
Line = Annotated[float, Meta(gt=0, lt=10, multiple_of=0.5)]

_LEAST_WEIGHT = 0.01
_USUAL_LOG_RATES = np.log([1.5, 1.15])
_RATE_LIMITS = (np.log(0.02), np.log(10))
_USUAL_NEWCOMER, _NEWCOMER_MATCHES = -0.12, 100
_TEMPO_SHRINKAGE = 8
_RHO_SHRINKAGE = 20
_HOME_SHRINKAGE = 150
_LEVEL_SHRINKAGE = 0.1
_IDENTIFYING = 1e-6
"""Ratings can all shift together without changing a rate. This picks one of those solutions."""
_HOME_GOALS, _AWAY_GOALS = np.indices((MOST_GOALS + 1, MOST_GOALS + 1))


class _Layout(NamedTuple):
    """Where each parameter sits: rates by venue and league, then blocks of one for each club."""

    leagues: dict[str, int]
    clubs: dict[str, int]
    blocks: int

    def block(self, number: int) -> slice:
        """Block 0 is attack, 1 is goals conceded and 2, if there is one, home advantage."""
        start = 2 * len(self.leagues) + number * len(self.clubs)
        return slice(start, start + len(self.clubs))

    def labels(self) -> list[tuple[int, str]]:
        return [
            *((venue, league) for venue in (-2, -1) for league in self.leagues),
            *((block, club) for block in range(self.blocks) for club in self.clubs),
            *[(self.blocks, "")] * (self.blocks > 2),
        ]


class DixonColes(BuiltIn):
    """Attack and defence ratings that price the result, totals and both teams to score."""

    rates_clubs: ClassVar[bool] = True
    capacity: ClassVar[str] = "shrinkage=3000,1000,300,100,30,10,3,1,0.1"

    decay: Annotated[float, Meta(ge=0, le=0.1)] = 0.003
    """A match's weight falls by this share each day."""
    shrinkage: Penalty = 10.0
    """How hard clubs are pulled towards their division's mean. Zero is maximum likelihood."""
    shots: Share = 0.4
    """The weight of shots on target beside goals, in matches that have them but no xG."""
    xg: Share = 0.6
    spread: Annotated[float, Meta(ge=0, le=2)] = 0.3
    """Chances understate gaps in class, so gaps widen by this times the weight given to chances."""
    club_home: bool = False
    """Whether each club has its own home advantage, shrunk towards its league's."""
    totals: tuple[Line, ...] = (2.5,)

    def __post_init__(self) -> None:
        if any(line % 1 == 0 for line in self.totals):
            raise ValueError("totals must be half lines, such as 2.5")
        self._last_fit: dict[tuple[int, str], float] = {}
        self._rho = 0.0

    def fit(self, matches: pd.DataFrame, /) -> None:
        day = matches["day"].to_numpy()
        league, leagues = _numbered(_text(matches, "competition"))
        # Ages run from a league's last result, so that a forecast moves only when one comes in.
        latest = np.zeros(len(leagues), day.dtype)
        np.maximum.at(latest, league, day)
        weight = np.exp(self.decay * (day - day.max()))
        kept = (weight >= _LEAST_WEIGHT) | (day == latest[league])
        goals, new = _sides(matches, "goals"), _sides(matches, "new")
        self._newcomer = _newcomer_strength(league, len(leagues), goals, new)
        league, weight = league[kept], np.tile(np.maximum(weight[kept], _LEAST_WEIGHT), 2)
        club, clubs = _numbered(np.concatenate([_text(matches, s)[kept] for s in ("home", "away")]))
        layout = self._layout = _Layout(leagues, clubs, 2 + self.club_home)
        target, chance_share = self._target(matches, kept, league, goals[:, kept])
        self._stretch = self.spread * float(np.tile(chance_share, 2) @ weight / weight.sum())

        # A club belongs to each division by the weight of its matches there.
        cell, cells = club * len(leagues) + np.tile(league, 2), len(clubs) * len(leagues)
        member = np.bincount(cell, weight, cells).reshape(len(clubs), -1)
        as_new = np.bincount(cell, weight * new[:, kept].ravel(), cells).reshape(len(clubs), -1)
        played = member.sum(axis=1, keepdims=True)
        prior = self._prior(member / played, as_new / played @ self._newcomer)
        self._members = member / member.sum(axis=0)

        labels = layout.labels()
        start = [self._last_fit.get(*pair) for pair in zip(labels, prior.mean, strict=True)]
        scores = Scores(self._terms(league, club), goals[:, kept].ravel(), target.ravel(), weight)
        self._parameters, self._rho = maximise(scores, prior, Fit(np.array(start), self._rho))
        self._last_fit = dict(zip(labels, self._parameters.tolist(), strict=True))

    def predict(self, fixtures: pd.DataFrame, /) -> pd.DataFrame:
        events = {
            P_COLUMNS[0]: _HOME_GOALS > _AWAY_GOALS,
            P_COLUMNS[1]: _HOME_GOALS == _AWAY_GOALS,
            P_COLUMNS[2]: _HOME_GOALS < _AWAY_GOALS,
            **{f"p_over_{line:g}": line < _HOME_GOALS + _AWAY_GOALS for line in self.totals},
            "p_btts": (_HOME_GOALS > 0) & (_AWAY_GOALS > 0),
        }
        p = np.tensordot(self.scores(fixtures), np.stack(list(events.values()), axis=2))
        return pd.DataFrame(p, columns=list(events))

    def scores(self, fixtures: pd.DataFrame) -> Floats:
        """Return each match's probabilities by home goals and away goals."""
        layout, parameters = self._layout, self._parameters
        league = _positions(layout.leagues, _text(fixtures, "competition"))
        home, away = (_positions(layout.clubs, _text(fixtures, side)) for side in ("home", "away"))

        def rating(block: int, club: Ints, newcomer: int) -> Floats:
            """An unseen club is its division's mean, less what newcomers there usually lack."""
            ratings = parameters[layout.block(block)]
            unseen = _and_mean(ratings @ self._members + newcomer * self._newcomer)
            return np.where(club >= 0, ratings[club], unseen[league])

        by_venue = parameters[: 2 * len(layout.leagues)].reshape(2, -1)
        home_attack, away_attack = rating(0, home, 1), rating(0, away, 1)
        home_leak, away_leak = rating(1, home, -1), rating(1, away, -1)
        gap = self._stretch * (home_attack - home_leak - away_attack + away_leak) / 2
        log_home = _and_mean(by_venue[0])[league] + home_attack + away_leak + gap
        log_away = _and_mean(by_venue[1])[league] + away_attack + home_leak - gap
        if self.club_home:
            log_home += rating(2, home, 0)
        home_rate, away_rate = np.exp(np.clip([log_home, log_away], *_RATE_LIMITS))
        return score_grid(home_rate, away_rate, self._rho)

    def describe(self) -> dict[str, dict[str, float]]:
        layout = self._layout
        blocks = [self._parameters[layout.block(block)] for block in range(layout.blocks)]
        attack, defence = blocks[0] - blocks[0].mean(), blocks[1].mean() - blocks[1]
        columns = dict(
            zip(("attack", "defence", "home"), (attack, defence, *blocks[2:]), strict=False)
        )
        best_first = sorted(layout.clubs.items(), key=lambda c: -attack[c[1]] - defence[c[1]])
        return {club: {name: float(v[i]) for name, v in columns.items()} for club, i in best_first}

    def _target(
        self, matches: pd.DataFrame, kept: np.ndarray, league: Ints, goals: Floats
    ) -> tuple[Floats, Floats]:
        """Blend goals with chances. Return the blend, and each match's weight on chances."""
        target, share = goals, np.zeros(len(league))
        for figure, trust in (("shots_on_target", self.shots), ("xg", self.xg)):
            chances = _sides(matches, figure)[:, kept] if trust else None
            if chances is None or not (known := chances.sum(axis=0) > 0).any():
                continue
            # Counting differs by league and year, so each season has its own rate of conversion.
            season, seasons = _numbered(_text(matches, "season")[kept])
            group = league * len(seasons) + season
            scored, created = (
                np.bincount(group, np.where(known, values.sum(axis=0), 0))[group]
                for values in (goals, chances)
            )
            worth = chances * scored / np.where(known, created, 1)
            target = np.where(known, (1 - trust) * goals + trust * worth, target)
            share[known] = trust
        return target, share

    def _terms(self, league: Ints, club: Ints) -> Ints:
        layout = self._layout
        venue = np.concatenate([league, league + len(layout.leagues)])
        opponent = np.roll(club, len(league))
        terms = [venue, club + layout.block(0).start, opponent + layout.block(1).start]
        if self.club_home:  # Away sides take one last parameter, which the prior holds at zero.
            own = layout.block(2)
            terms.append(np.where(venue < len(layout.leagues), club + own.start, own.stop))
        return np.array(terms)

    def _prior(self, membership: Floats, strength: Floats) -> Prior:
        """Pull each club towards its divisions' means, which are themselves all but free."""
        layout, (clubs, leagues) = self._layout, membership.shape
        attack, leak = layout.block(0), layout.block(1)
        mean = np.zeros(layout.block(layout.blocks).start + self.club_home)
        mean[: 2 * leagues] = np.repeat(_USUAL_LOG_RATES, leagues)
        mean[attack], mean[leak] = strength, -strength
        levels = membership.T @ membership + _LEVEL_SHRINKAGE * np.eye(leagues)
        from_level = np.eye(clubs) - membership @ np.linalg.solve(levels, membership.T)
        # Clubs differ far more in strength than in how many goals their matches have.
        on_strength = self.shrinkage / 4 * from_level
        on_tempo = self.shrinkage / 4 * _TEMPO_SHRINKAGE * np.eye(clubs)
        precision = np.zeros((len(mean), len(mean)))
        precision[attack, attack] = precision[leak, leak] = on_tempo + on_strength
        precision[attack, leak] = precision[leak, attack] = on_tempo - on_strength
        diagonal = np.full(len(mean), _IDENTIFYING)
        diagonal[: 2 * leagues] += min(self.shrinkage, 10)
        if self.club_home:
            diagonal[layout.block(2)], diagonal[-1] = _HOME_SHRINKAGE, 1e12
        return Prior(
            mean, precision + np.diag(diagonal), _RHO_SHRINKAGE * self.shrinkage + _IDENTIFYING
        )


def _newcomer_strength(league: Ints, leagues: int, goals: Floats, new: Floats) -> Floats:
    """Return how far clubs stood from each league's mean in their first season in the data."""
    side_league, weight = np.tile(league, 2), new.ravel()
    scored, conceded = (
        np.bincount(side_league, weight * values.ravel(), leagues)
        + _NEWCOMER_MATCHES * 1.3 * np.exp(sign * _USUAL_NEWCOMER)
        for values, sign in ((goals, 1), (goals[::-1], -1))
    )
    return np.asarray(np.log(scored / conceded) / 2)


def _text(matches: pd.DataFrame, column: str) -> np.ndarray:
    return np.asarray(matches[column].array, object)


def _sides(matches: pd.DataFrame, figure: str) -> Floats:
    return np.array([matches[f"{side}_{figure}"].to_numpy() for side in ("home", "away")])


def _numbered(names: np.ndarray) -> tuple[Ints, dict[str, int]]:
    numbers, distinct = pd.factorize(names)
    return numbers, {name: number for number, name in enumerate(distinct)}


def _positions(numbers: dict[str, int], names: np.ndarray) -> Ints:
    return np.array([numbers.get(name, -1) for name in names], np.int64)


def _and_mean(values: Floats) -> Floats:
    """Put the mean at position -1, for a league that was not seen."""
    return np.append(values, values.mean())
