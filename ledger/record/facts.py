"""What became of each fixture's match: by the owner's entries, or checked against the reader's."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from math import inf

from msgspec import Struct

from ledger.football.clubs import Clubs, normalise
from ledger.football.joining import MatchIndex
from ledger.football.markets import Quote
from ledger.football.matches import Match
from ledger.football.picks import Pick
from ledger.record.entries import Result, Void, match_of
from ledger.record.lookup import Answer, Results
from ledger.record.rules import FixtureState

OVERDUE_AFTER = timedelta(weeks=1)
ZONE_DOUBT = timedelta(hours=1)

STATUSES = ("scored", "open", "overdue", "void", "late", "withdrawn", "unrevealed", "superseded")
SCORED, OPEN, OVERDUE, VOID, LATE, WITHDRAWN, UNREVEALED, SUPERSEDED = range(8)


class Facts(Struct, gc=False):
    """Times are Unix seconds."""

    fixture: FixtureState
    match: int
    """Shared by the fixtures that are one match."""
    status: int
    """SCORED, OPEN, OVERDUE or VOID."""
    kickoff: float
    """What a proof must precede. Where the time is unknown, the start of the day."""
    late_from: float = inf
    first_result: float = inf
    """The `seq` after which nothing more counts on this match."""
    ruling: Result | Void | None = None
    goals: tuple[int, int] | None = None
    closing: tuple[Quote, ...] = ()
    answer: Answer | None = None
    """What the reader's sources say, if the reader gave any."""

    @property
    def confirmed(self) -> bool:
        """Whether the reader's sources show the match played, or not, as the status has it."""
        wanted = ("played",) if self.status == SCORED else ("not-played", "rearranged", "doubtful")
        return self.answer is not None and self.answer.kind in wanted

    @property
    def unchecked(self) -> bool:
        return self.answer is not None and self.status in (SCORED, VOID) and not self.confirmed

    @property
    def best(self) -> dict[Pick, float]:
        """The best price for each pick in any of the reader's sources."""
        best: dict[Pick, float] = {}
        for row in self.answer.rows if self.answer and self.answer.kind == "played" else ():
            best |= {pick: max(odds, best.get(pick, 0)) for pick, odds in row.report.best.items()}
        return best


class _Spellings(Clubs):
    """Names alone: without `--against`, no figure may depend on a table of aliases."""

    def key(self, name: str) -> str:
        return normalise(name)


def owners_facts(fixtures: Iterable[FixtureState], as_of: datetime) -> dict[int, Facts]:
    return _facts(_group_by_names(fixtures), as_of)


def readers_facts(
    fixtures: Iterable[FixtureState], as_of: datetime, results: Results
) -> dict[int, Facts]:
    """Take each match's identity, kickoff, score and prices from the reader where they have it."""
    answers, unmatched = {}, []
    by_row: dict[int, list[FixtureState]] = {}
    for fixture in fixtures:
        answers[fixture.seq] = answer = results.ask(fixture.first)
        if answer.kind == "played":
            by_row.setdefault(id(answer.rows[0].report), []).append(fixture)
        else:
            unmatched.append(fixture)
    facts = _facts([*by_row.values(), *_group_by_names(unmatched)], as_of)
    for seq, found in facts.items():
        found.answer = answers[seq]
        if found.answer.kind == "played":
            _overrule(found, found.answer)
    return facts


def _overrule(facts: Facts, answer: Answer) -> None:
    matches = [row.report.match for row in answer.rows]
    timed = [match for match in matches if match.timed]
    # Where the reader's sources differ, a proof must beat them all and an accusation none.
    facts.kickoff = min(match.kickoff for match in timed or matches).timestamp()
    started = max(
        row.report.match.surely_started + ZONE_DOUBT * row.report.zone_inferred
        for row in answer.rows
        if row.report.match.timed or not timed
    ).timestamp()
    facts.late_from = started if timed else min(started, facts.late_from)
    if facts.status in (SCORED, VOID):
        report = answer.rows[0].report
        facts.status, facts.goals, facts.closing = SCORED, report.goals, report.closing


def _group_by_names(fixtures: Iterable[FixtureState]) -> list[list[FixtureState]]:
    """Join fixtures whose own clubs and day, or whose results' clubs and day, are the same."""
    index: MatchIndex[int] = MatchIndex(_Spellings())
    groups: dict[int, list[FixtureState]] = {}
    for fixture in fixtures:
        group = groups[fixture.seq] = [fixture]
        names = {fixture.first}
        if isinstance(fixture.ruling, Result):
            names.add(match_of(fixture.ruling))
        for match in names:
            for other in index.exact(match):
                if groups[other] is not group:
                    joined, group = group, groups[other]
                    group += joined
                    groups.update((member.seq, group) for member in joined)
        for match in names:
            index.add(match, fixture.seq)
    return list({id(group): group for group in groups.values()}.values())


def _facts(groups: Iterable[Sequence[FixtureState]], as_of: datetime) -> dict[int, Facts]:
    facts = {}
    for group in groups:
        match = min(fixture.seq for fixture in group)
        results = [fixture.ruling for fixture in group if isinstance(fixture.ruling, Result)]
        result = max(results, key=lambda result: result.seq, default=None)
        first = min((f.first_result for f in group if f.first_result is not None), default=inf)
        for fixture in group:
            found = facts[fixture.seq] = Facts(
                fixture, match, OPEN, fixture.current.kickoff.timestamp(), first_result=first
            )
            if result:
                _settle(found, result)
            elif fixture.ruling:
                found.status, found.ruling = VOID, fixture.ruling
            elif as_of > fixture.current.kickoff + OVERDUE_AFTER:
                found.status = OVERDUE
    return dict(sorted(facts.items()))


def _settle(facts: Facts, result: Result) -> None:
    played = match_of(result)
    facts.status, facts.ruling, facts.goals = SCORED, result, result.goals
    facts.closing = tuple(prices.quote() for prices in result.closing)
    facts.kickoff = _kickoff(played, facts.fixture.current).timestamp()
    facts.late_from = played.surely_started.timestamp()


def _kickoff(played: Match, planned: Match) -> datetime:
    """A result without a time borrows the fixture's, if that falls on its day."""
    on_the_day = played.kickoff <= planned.kickoff < played.surely_started
    return planned.kickoff if on_the_day else played.kickoff
