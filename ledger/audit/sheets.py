"""Reads a sheet of bets. Only a stake, odds and a result are needed; the rest allows checks."""

from collections.abc import Sequence
from datetime import datetime
from math import prod
from statistics import median

from msgspec.structs import replace

from ledger.audit.claims import Claim, Clocks, Sheet, Subject
from ledger.audit.descriptions import BETFAIR_ID, read_subjects
from ledger.audit.money import agrees, profit_of, read_profits
from ledger.audit.outcomes import Outcomes, read_outcomes
from ledger.audit.terms import (
    read_cashouts,
    read_lays,
    read_prices,
    read_rates,
    read_sheet_stakes,
    read_specials,
)
from ledger.football.clubs import Clubs
from ledger.football.picks import SHARES
from ledger.record.terms import MAX_ODDS, MAX_STAKE
from ledger.record.wording import plural
from ledger.sources.bets import MULTIPLE, NO_BET
from ledger.sources.match_columns import holds_numbers
from ledger.sources.number_columns import read_odds
from ledger.sources.tables import Table
from ledger.sources.time_columns import TableTimes, holds_dates

ZONE = "Europe/London"
"""The zone that times are read in if nothing names theirs. Nobody is accused on that guess."""
MOST_REFUSED = 0.25


def read_sheet(table: Table, clubs: Clubs, has_results: bool) -> Sheet:
    notes: list[str] = []
    subjects, lays = read_subjects(table, clubs), read_lays(table)
    with table.forgiving() as bad_odds:
        odds, slack = read_prices(table, subjects)
    stakes = read_sheet_stakes(table, notes)
    outcomes = read_outcomes(table, subjects, lays)
    if not (outcomes.stated or has_results or any(f in table for f in ("profit", "return"))):
        _refuse_without_results(table, outcomes)
    with table.forgiving() as bad_times:
        clocks, kickoffs, posted, settled = _read_times(table)
    with table.forgiving():
        closing = _read_closing(table)
    rows = map(
        Claim,
        range(len(table)),
        table.lines,
        subjects,
        table.column("competition"),
        kickoffs,
        posted,
        settled,
        odds,
        slack,
        [stake or 0.0 for stake in stakes],
        lays,
        read_rates(table),
        outcomes.said,
        outcomes.goals,
        table.column("model"),
        table.column("ref"),
        closing,
        read_specials(table),
    )
    claims = _gather(table, list(rows), stakes)
    for claim in claims if (cashouts := read_cashouts(table)) else ():
        if claim.row in cashouts:
            claim.said = "cashed_out"
    rounding, bad_sums = read_profits(table, claims)
    for claim in claims if cashouts else ():
        if claim.profit is None and (paid := cashouts.get(claim.row)) is not None:
            claim.profit = paid - claim.risk
    _fill_odds(table, claims, bad_odds, notes)
    claims = _settled(table, claims, outcomes, rounding)
    if undated := [c for c in claims if c.row in bad_times and not c.moment]:
        notes.append(
            f"{plural(len(undated), 'bet')} could not be dated. "
            f"Line {undated[0].line}: {bad_times[undated[0].row]}"
        )
    refused, skipped = table.notes()
    if len(refused) > MOST_REFUSED * (len(claims) + len(refused)) and len(refused) > min(
        len(claims), 1
    ):
        raise table.doubt(
            f"has {plural(len(refused), 'line')} that cannot be read, too many for a fair total. "
            f"Line {refused[0].line}: {refused[0].reason}"
        )
    distinctions = _distinctions(table)
    return Sheet(
        table.name, claims, clocks, rounding, distinctions, bad_sums, notes, refused, skipped
    )


def _refuse_without_results(table: Table, outcomes: Outcomes) -> None:
    if "result" in table and not outcomes.unknown and not any(outcomes.goals):
        return  # Every bet is still open.
    raise table.doubt(
        f"has no column for result that says how each bet ended. Its headers are "
        f"{table.headers[:40]!r}. Name it with --column result=HEADER or --column profit=HEADER, "
        "or grade the bets with --results SOURCE."
    )


def _read_times(
    table: Table,
) -> tuple[
    Clocks, list[tuple[datetime, bool] | None], list[datetime | None], list[datetime | None]
]:
    if "time" in table and "date" not in table and holds_dates(table, "time"):
        table.assign("date", table.place("time"))
    for field in ("logged", "settled"):
        # Settled may hold yes or no, and Placed whether a horse was.
        if field in table and not any(map(str.isdigit, "".join(table.column(field)[:200]))):
            table.drop(field)
    posted = "logged" if "logged" in table else "created"
    times = TableTimes(table, ZONE, [posted, "settled"], earliest=True, needs_kickoffs=False)
    zoned = map(times.states_zone, (posted, "kickoff", "settled"))
    clocks = Clocks(posted == "logged", *zoned)
    return clocks, times.kickoffs(), times.moments(posted), times.moments("settled")


def _read_closing(table: Table) -> Sequence[float | None]:
    """Read the closing odds. Beside a column of lines, a closing line is not a price."""
    if len(table.places("closing")) != 1 or (
        "line" in table and "line" in table.header("closing").lower()
    ):
        return [None] * len(table)
    return read_odds(table, "closing")


def _gather(table: Table, rows: list[Claim], stakes: Sequence[float | None]) -> list[Claim]:
    """Return the bets. Legs follow a row that is marked as a multiple, or share a ref."""
    multiples = {
        row
        for field in ("type", "market", "pick", "description", "match")
        for cells in map(table.trimmed, table.places(field))
        if (marks := set(filter(MULTIPLE.fullmatch, set(cells))))
        for row, cell in enumerate(cells)
        if cell in marks
    }
    bets: list[Claim] = []
    by_ref: dict[tuple[str, str], Claim] = {}
    last = None
    for claim, stake in zip(rows, stakes, strict=True):
        first = by_ref.get((claim.system, claim.ref)) if claim.ref else None
        if stake is None and last and claim.ref in ("", last.ref):
            first = first or (last if last.row in multiples or claim.ref else None)
        if first and _is_leg(claim, first, stake):
            first.legs = (*(first.legs or ([] if _is_heading(first) else [replace(first)])), claim)
            if claim.row in table.faults:
                table.refuse(first.row, f"Line {claim.line}, a leg of the same bet, is refused.")
            continue
        last = None
        if claim.row in table.faults:
            continue
        if stake == 0 or claim.subject.text.lower() in NO_BET or _is_empty(claim, stake):
            table.skip(claim.row, "No bet.")
        elif stake is None:
            table.refuse(claim.row, "The bet has no stake. Fill it in.")
        else:
            bets.append(last := claim)
            if claim.ref:
                by_ref[claim.system, claim.ref] = claim
    for claim in bets:
        if claim.legs:
            _combine(claim)
        elif claim.row in multiples:
            claim.subject = Subject("", "", None, str(claim.subject))
    return bets


def _is_heading(claim: Claim) -> bool:
    return not claim.subject.home


def _is_empty(claim: Claim, stake: float | None) -> bool:
    """Tell a month's heading, or a match that was only watched, from a bet with a gap."""
    if claim.said not in (None, "open"):
        return not claim.odds and stake is None and not claim.subject.pick
    return not claim.odds and (stake is None or not claim.subject.text)


def _is_leg(claim: Claim, first: Claim, stake: float | None) -> bool:
    if stake is None:
        return bool(claim.subject.text)
    is_new = all(claim.subject != leg.subject for leg in first.legs or (first,))
    return stake == first.stake and is_new and not claim.lay


def _combine(bet: Claim) -> None:
    """Make an accumulator's own terms from its legs, where its first row was only a leg."""
    legs = bet.legs
    if legs[0].row == bet.row:
        if all(leg.odds for leg in legs):
            bet.odds = prod(leg.odds for leg in legs)
        else:
            legs[0].odds = 0.0
        words = {leg.said for leg in legs}
        if None not in words:
            bet.said = next((w for w in ("cashed_out", "lost", "open") if w in words), "won")
        else:
            legs[0].said = legs[0].said if len(words) > 2 else None
    elif not bet.odds:
        bet.odds = prod(leg.odds for leg in legs)
    bet.slack = bet.odds * sum(leg.slack / (leg.odds or 1) for leg in legs)
    bet.posted = max(filter(None, (leg.posted for leg in (bet, *legs))), default=None)
    bet.subject = Subject("", "", None, " + ".join(str(leg.subject) for leg in legs))
    bet.closing = bet.goals = None


def _fill_odds(
    table: Table, claims: Sequence[Claim], faults: dict[int, str], notes: list[str]
) -> None:
    """Some sheets give no odds for losers. Dropping those would flatter them."""
    unpriced = [claim for claim in claims if not claim.odds]
    usual = median([claim.odds for claim in claims if claim.odds] or [0]) if unpriced else 0
    filled = 0
    for claim in unpriced:
        lost = claim.said == "lost" or claim.profit == -claim.stake
        if usual and not claim.lay and (lost or claim.said in ("push", "open")):
            claim.odds, claim.special = usual, True
            filled += lost
        else:
            table.refuse(claim.row, faults.get(claim.row, "The bet has no odds. Fill them in."))
    if filled:
        notes.append(f"{plural(filled, 'losing bet')} without odds took the median, {usual:.2f}.")


def _settled(table: Table, claims: list[Claim], outcomes: Outcomes, rounding: float) -> list[Claim]:
    """Return the sound claims, each with a result: its own, or the one that its profit shows."""
    for claim in claims:
        if claim.odds > MAX_ODDS or not 1e-9 < claim.stake <= MAX_STAKE:
            table.refuse(claim.row, "The odds or the stake cannot be right. Correct them.")
        if claim.row in table.faults:
            continue
        if claim.said is None:
            word, profit = outcomes.unknown.get(claim.row, ""), claim.profit
            # Beside results, a formula leaves an open bet at nothing, or at its stake lost.
            unsettled = outcomes.stated and not word and not claim.goals and profit == 0
            if profit is not None and not unsettled:
                fitting = (
                    r for r in SHARES if agrees(profit, profit_of(claim, r), claim, rounding)
                )
                claim.said = next(
                    fitting, "cashed_out" if word else "won" if profit > 0 else "lost"
                )
            elif word.lower() in ("", "p") and not claim.goals:
                claim.said = "open"
            else:
                table.refuse(
                    claim.row,
                    f"{word or 'The score'!r} does not show how the bet ended. "
                    "Write won, lost, half won, half lost, void or pending.",
                )
        elif claim.said == "cashed_out" and claim.profit is None:
            table.refuse(claim.row, "The cash-out has no amount. Give its profit.")
    for claim in claims if table.faults else ():
        for leg in claim.legs if claim.row in table.faults else ():
            table.refuse(leg.row, f"Line {claim.line}, of the same bet, is refused. Mend it.")
    return [claim for claim in claims if claim.row not in table.faults]


def _distinctions(table: Table) -> list[list[str]]:
    """Return the ids, and any other column that is not a counter, a running sum or a remark."""
    columns = [
        table.cells(p) for field in ("id", "ref", "book", "type") for p in table.places(field)
    ]
    if any("Betfair" in text for text in table.column("description")[:100]):
        found = map(BETFAIR_ID.search, table.column("description"))
        columns.append([mark[1] if mark else "" for mark in found])
    for place in table.unused_places():
        cells = table.cells(place)
        if not holds_numbers(table, place) or 2 * len(set(cells)) <= len(cells):
            columns.append(cells)
    return columns
