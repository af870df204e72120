"""The profit that a sheet states for each bet, and whether its sums add up."""

import re
from bisect import bisect
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise

from ledger.audit.claims import Claim
from ledger.errors import InputError
from ledger.football.odds import plain_text
from ledger.football.picks import SHARES, Grade
from ledger.football.wagers import pay
from ledger.sources.number_columns import decimal_mark, is_zero
from ledger.sources.rows import LineNote
from ledger.sources.tables import Table
from ledger.sources.values import DecimalMark, parse_stake

MOST_COMMISSION = 0.1
"""A win may be short by this share and only be net of commission or tax."""
_SAMPLE = 500
_FEWEST_TO_DOUBT = 4
_Reading = Callable[[float, Claim], float]
# What a column of money may mean. Of those that fit equally well, the first is taken.
_PROFIT: _Reading = lambda amount, claim: amount  # noqa: E731
_RETURN: _Reading = lambda amount, claim: amount - claim.risk  # noqa: E731
_OTHERS: tuple[_Reading, ...] = (
    lambda amount, claim: -amount if claim.said in ("lost", "half_lost") else amount,
    lambda amount, claim: -claim.risk if not amount and claim.said != "push" else amount,
)


def parse_money(text: str, mark: DecimalMark | None) -> float:
    """Read an amount such as +1.5u, -£10 or (1.50), which is a loss."""
    if re.fullmatch(r"[+-]?[0-9]+(?:\.[0-9]{1,2})?", text):
        return float(text)
    plain = plain_text(text)
    signed = re.fullmatch(r"([^\d(-]*)(?:\((.+)\)([^\d]*)|- ?(.+)|(.+)-)", plain)
    size = "".join(filter(None, signed.groups())) if signed else plain.removeprefix("+").strip()
    if is_zero(size):
        return 0.0
    try:
        return parse_stake(size, mark) * (-1 if signed else 1)
    except InputError:
        raise InputError(f"{text!r} is not an amount. Write it as 1.50 or -1.50.") from None


def read_money(table: Table, place: int) -> list[float | None]:
    cells = table.trimmed(place)
    mark = decimal_mark(table, cells)
    return table.parse(cells, lambda cell: parse_money(cell, mark) if cell else None)


def profit_of(claim: Claim, result: Grade) -> float:
    """Return what a single, or an accumulator at its headline odds, pays before commission."""
    return pay(((result, claim.odds),), claim.stake, claim.lay).profit


def agrees(stated: float, due: float, claim: Claim, rounding: float) -> bool:
    """Tell whether a stated profit is what was due, but for rounding and commission."""
    # The odds set a back bet's win, and a lay's loss.
    on_odds = due < 0 if claim.lay else due > 0
    reach = rounding + claim.stake * claim.slack * on_odds
    return (
        due - max(due, 0) * max(MOST_COMMISSION, claim.commission) - reach <= stated <= due + reach
    )


def read_profits(table: Table, claims: Sequence[Claim]) -> tuple[float, list[LineNote]]:
    """Give each claim its stated profit. Return the rounding, and the sums that are wrong.

    Headers do not tell a profit from a return, so the reading that fits most bets is taken.
    """
    named = [field for field in ("profit", "return") if table.options.columns.get(field)]
    sample = claims[:: max(len(claims) // _SAMPLE, 1)]
    best: tuple[float, int, _Reading, list[float | None], dict[int, str], int] | None = None
    for field in named or ("profit", "return"):
        for place in table.places(field):
            with table.forgiving() as faults:
                amounts = read_money(table, place)
            readings = (_PROFIT, _RETURN) if field == "profit" else (_RETURN, _PROFIT)
            for reading in readings[:1] if named else (*readings, *_OTHERS):
                fits = _fits(sample, amounts, reading)
                share = sum(fits) / len(fits) if fits else -1
                # One slip in a short sheet must not pass for another convention.
                if best is None or share > best[0] + (0.2 if reading in _OTHERS else 0):
                    best = share, place, reading, amounts, faults, len(fits)
    if best is None or (best[0] < 0 and not best[4]):
        return 0.0, []
    share, place, reading, amounts, faults, tried = best
    if share < 0.5 and not named and (tried >= _FEWEST_TO_DOUBT or not tried):
        header, field = table.headers[place], "profit" if "profit" in table else "return"
        raise table.doubt(
            f"has amounts under {header!r} that mostly do not follow from its stakes, odds and "
            f"results. If they are each bet's profit, use --column profit={header!r}; to work "
            f"from the odds instead, use --column {field}=. Or name the right column with "
            "--column stake=HEADER or --column odds=HEADER."
        )
    for claim in claims:
        amount = amounts[claim.row]
        if amount is not None and not (amount == 0 and claim.said == "push"):
            claim.profit = reading(amount, claim)
        elif claim.row in faults and claim.said not in ("push", "open"):
            table.refuse(claim.row, faults[claim.row])
    rounding = _rounding(amounts)
    return rounding, [
        *_bad_totals(table, place, amounts, rounding),
        *_bad_running_totals(table, claims, rounding),
    ]


def _fits(claims: Sequence[Claim], amounts: list[float | None], reading: _Reading) -> list[bool]:
    rounding = _rounding([amounts[claim.row] for claim in claims])
    fits = []
    for claim in claims:
        amount = amounts[claim.row]
        if amount is None or not claim.odds or claim.said in ("open", "cashed_out", "push"):
            continue
        results = [r for r in SHARES if r.endswith(claim.said or "")]
        stated = reading(amount, claim)
        fits.append(any(agrees(stated, profit_of(claim, r), claim, rounding) for r in results))
    return fits


def _rounding(amounts: Sequence[float | None]) -> float:
    """Return how coarsely a column is rounded. Only a column of large sums drops the pence."""
    distinct = {abs(amount) for amount in set(amounts) if amount}
    if min(distinct, default=0) >= 5 and all(amount.is_integer() for amount in distinct):
        return 0.501
    return 0.0501 if all(round(amount, 1) == amount for amount in distinct) else 0.0101


def _bad_totals(
    table: Table, place: int, amounts: list[float | None], rounding: float
) -> list[LineNote]:
    """Check each total against every stretch of rows that it could be the total of."""
    if table.faults or not table.totals:
        return []
    running = list(accumulate((amount or 0.0 for amount in amounts), initial=0.0))
    ends = [bisect(table.lines, line) for line in table.totals]
    mark, wrong = decimal_mark(table, table.trimmed(place)), []
    for (line, cells), end in zip(table.totals.items(), ends, strict=True):
        words = " ".join(cells).lower()
        # A footer such as "Total staked, 90" may put any figure under the profits.
        is_plain = re.fullmatch(r"[\W\d]*(?:grand |sub)?totals?(?:[\W\d]|pts|u)*", words)
        try:
            stated = parse_money(cells[place].strip(), mark) if is_plain else None
        except (InputError, IndexError):
            continue
        sums = [running[-1], *(_between(running, end, other) for other in (0, *ends, len(amounts)))]
        reach = rounding * (1 + len(amounts) ** 0.5) + 0.5 * float(stated or 0.5).is_integer()
        if stated is not None and all(abs(stated - total) > reach for total in sums):
            detail = f"The total is {stated:+,.2f}, but the rows add up to {running[end]:+,.2f}."
            wrong.append(LineNote(line, detail))
    return wrong


def _between(running: list[float], one: int, other: int) -> float:
    return running[max(one, other)] - running[min(one, other)]


def _bad_running_totals(table: Table, claims: Sequence[Claim], rounding: float) -> list[LineNote]:
    """Check a running total that mostly follows the profits. A bank may also take deposits."""
    for place in table.places("running"):
        if re.search("(?i)bank|balance", table.headers[place]) or table.faults:
            continue
        with table.forgiving():
            totals = read_money(table, place)
        for ordered in (claims, claims[::-1]):
            steps = [
                (claim, after - before, after)
                for earlier, claim in pairwise(ordered)
                if (before := totals[earlier.row]) is not None
                and (after := totals[claim.row]) is not None
                and claim.profit is not None
                and claim.system == earlier.system
            ]
            reach = 2 * max(rounding, _rounding(totals))
            wrong = [
                LineNote(
                    claim.line,
                    f"The running total moves by {step:+,.2f} on a profit of {claim.profit:+,.2f}.",
                )
                for claim, step, after in steps
                # A total that starts again each month equals its first profit.
                if min(abs(step - (claim.profit or 0)), abs(after - (claim.profit or 0))) > reach
            ]
            if 4 * len(wrong) <= len(steps):
                return wrong
    return []
