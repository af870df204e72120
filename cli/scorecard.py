"""A score report in the terminal: the answer in words, then the figures."""

from collections.abc import Iterator

from msgspec import structs

from ledger.record.scores import Figures, ModelScore, Scorecard
from ledger.record.wording import band, evidence, plural
from ledger.scoring.estimate import Estimate
from ledger.scoring.figures import BetFigures, MarketFigures

from .output import say, table
from .verifying import show_notices

Row = tuple[str, ...]


def show_scorecard(card: Scorecard, calibration: bool = False) -> None:
    show_notices(card)
    if not card.models:
        say("No forecasts or bets have been recorded.")
        return
    for score in card.models:
        _show_model(card, score, calibration)
        say()
    for caveat in card.caveats:
        say(caveat)


def show_verdict(score: ModelScore, label: str = "", indent: int = 0) -> None:
    record = " (retrospective)" if score.record == "retrospective" else ""
    say(f"{label or score.model + record}: {score.judgement.headline}", indent, bold=True)
    for line in score.judgement.explanation:
        say(line, indent + 2)


def _show_model(card: Scorecard, score: ModelScore, calibration: bool) -> None:
    show_verdict(score)
    if filters := [
        f"{cut} {value}" for cut, value in structs.asdict(card.filters).items() if value
    ]:
        say()
        say(f"Exploration, not evidence: only {', '.join(filters)}", 2, bold=True)
    if unscored := [f"{n:,} {name}" for name, n in score.counts.items() if n and name != "scored"]:
        say(f"Not scored: {', '.join(unscored)}.", 2)
    if score.bets.n:
        say()
        show_bets(score.bets)
    for market, figures in score.forecasts.items():
        if figures.n:
            say()
            show_market(market, figures, card.versus, calibration)
    if score.groups:
        say()
        say(f"Exploration, not evidence: by {card.by}", 2, bold=True)
        headers = (
            card.by or "",
            "",
            ">n",
            ">ROI or log loss",
            ">closing-line value or minus market",
        )
        table(headers, (row for group in score.groups.items() for row in _group_rows(*group)), 4)
    if score.since:
        say()
        show_verdict(score.since, "Since your checkpoint", 2)


def show_bets(bets: BetFigures) -> None:
    rows = [estimate_row("ROI", bets.roi, "+.2%")]
    if bets.clv_n:
        rows.append(estimate_row(f"closing-line value ({bets.clv_n:,})", bets.clv, "+.2%"))
    table((plural(bets.n, "bet"), *ESTIMATE_HEADERS), rows, 2)
    say(
        f"Staked {bets.staked:,.2f}, profit {bets.profit:+,.2f}, deepest drawdown "
        f"{bets.drawdown:,.2f}, mean odds {bets.mean_odds:.2f}, p-value {bets.p_value:.2g}.",
        2,
    )


def show_market(
    market: str, figures: MarketFigures, versus: str | None = None, calibration: bool = False
) -> None:
    rows = [
        estimate_row("log loss", figures.log_loss, ".4f"),
        estimate_row("Brier", figures.brier, ".4f"),
        estimate_row("RPS", figures.rps, ".4f"),
        estimate_row("accuracy", figures.accuracy, ".1%"),
    ]
    benchmarks = {
        "uniform": figures.uniform,
        "base rates": figures.base_rates,
        "the market": figures.market,
    }
    for name, other in (*benchmarks.items(), (versus, figures.versus)):
        if other and other.n:
            on = "" if other.n == figures.n else f" ({other.n:,})"
            rows.append(estimate_row(f"log loss minus {name}{on}", other.difference, "+.4f"))
    table((f"{plural(figures.n, 'forecast')} of {market}", *ESTIMATE_HEADERS), rows, 2)
    if figures.books:
        books = ", ".join(f"{book} ({n:,})" for book, n in figures.books.items())
        say(f"The market: closing prices of {books}, margin removed by the power method.", 2)
    if figures.infinite:
        say(
            f"Infinite, as the outcome had no chance in: {'; '.join(figures.infinite[:10])}.",
            2,
        )
    if (figures.information_e_value or 0) >= 40:
        known = evidence(figures.information_e_value or 0)
        say(
            f"Evidence that it adds to what the market knows: {known}. That is not being better.",
            2,
        )
    if (bets := figures.hypothetical_bets) and bets.n:
        say(
            f"Hypothetical: {plural(bets.n, 'flat value bet')} at those prices would have had "
            f"ROI {band(bets.roi, '+.1%')}.",
            2,
        )
    if calibration:
        say()
        bins = (
            (
                f"{b.low:.0%} to {b.high:.0%}",
                f"{b.n:,}",
                f"{b.forecast:.1%}",
                band(b.observed, ".1%"),
            )
            for b in figures.calibration
        )
        table(("calibration", ">n", ">forecast", "happened"), bins, 2)


ESTIMATE_HEADERS = (">value", ">s.e.", "95% band")


def estimate_row(name: str, estimate: Estimate, spelling: str) -> Row:
    def spelt(number: float | None, how: str = spelling) -> str:
        return "" if number is None else format(number, how)

    limits = "" if estimate.low is None else f"{spelt(estimate.low)} to {spelt(estimate.high)}"
    return name, spelt(estimate.value) or "n/a", spelt(estimate.se, spelling.lstrip("+")), limits


def _group_rows(name: str, figures: Figures) -> Iterator[Row]:
    if (bets := figures.bets).n:
        yield name, "bets", f"{bets.n:,}", band(bets.roi, "+.1%"), band(bets.clv, "+.1%")
    for market, f in figures.forecasts.items():
        if f.n:
            yield (
                name,
                market,
                f"{f.n:,}",
                band(f.log_loss, ".4f"),
                band(f.market.difference, "+.4f"),
            )
