"""A model's badge. It always carries the verdict, the band, the worst case and the date."""

from textwrap import wrap

from ledger.record.published_figures import StatedTrust, leading_market, shown_figures
from ledger.record.scores import ModelScore, Scorecard
from ledger.record.wording import plural
from ledger.site.rendering import day, minus, render

_LINE_LENGTH = 62
_COLOURS = {"edge": "#0d7a4f", "unproven": "#9a5b00", "losing": "#b3261e"}
_NEUTRAL = "#4a5763"


def badge(card: Scorecard, score: ModelScore, trust: StatedTrust) -> bytes:
    warnings = list(
        filter(
            None,
            [
                card.simulated and "SIMULATED: a demonstration, not a real record",
                card.predecessor and "Follows an earlier ledger, which is not included",
                (trust.timestamp_roots or trust.witnesses)
                and "Relies on authorities or witnesses that the owner chose",
            ],
        )
    )
    lines = [minus(part) for line in _lines(card, score) for part in wrap(line, _LINE_LENGTH)]
    # Green is kept for an edge that a reader with default settings would see too.
    colour = _NEUTRAL if warnings and score.verdict == "edge" else _COLOURS.get(score.verdict)
    headline = score.judgement.headline
    return render(
        "badge.svg",
        origin=_cut(card.origin, 50),
        model=_cut(score.model, 44),
        headline=wrap(headline[0].upper() + headline[1:], 36),
        lines=lines,
        warnings=warnings,
        colour=colour or _NEUTRAL,
    )


def _lines(card: Scorecard, score: ModelScore) -> list[str]:
    shown, lines = shown_figures(score), []
    leading = leading_market(score)
    if score.judgement.basis == "bets" and score.bets.n:
        lines.append(f"ROI {shown['ROI']} ({shown['ROI band']}) on {plural(score.bets.n, 'bet')}")
    elif score.judgement.basis == "forecasts" and leading and leading[1].market.n:
        lines.append(
            f"Log loss minus the market's, {plural(leading[1].market.n, 'match', 'matches')}:"
        )
        lines.append(f"{shown['minus market']} ({shown['minus market band']})")
    if score.judgement.e_value is not None or score.bets.worst_case_roi is not None:
        roi = f"ROI {shown['worst ROI']}, " if score.judgement.basis == "bets" else ""
        lines.append(f"Worst case: {roi}evidence {shown['worst evidence']} of {shown['threshold']}")
    grades = [f"{count:,} {grade}" for grade, count in score.evidence.items() if count]
    lines.append(f"Entries: {', '.join(grades)}")
    models = len({other.model for other in card.models})
    among = f"One of {models:,} models. " if models > 1 else ""
    lines.append(f"{among}Owner's figures, {day(card.as_of) if card.as_of else 'undated'}")
    return lines


def _cut(name: str, length: int) -> str:
    return name if len(name) <= length else name[: length - 1] + "…"
