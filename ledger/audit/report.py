"""What an audit reports. Rates are fractions; money is in the sheet's own units."""

from datetime import date
from typing import Literal

from msgspec import Struct

from ledger.scoring.estimate import Estimate
from ledger.scoring.figures import BetFigures, MarketFigures
from ledger.scoring.luck import BetsNeeded
from ledger.sources.rows import LineNote

Verdict = Literal["no-data", "luck", "worth-testing"]
Kind = Literal[
    "after-kickoff",
    "wrong-result",
    "false-void",
    "left-pending",
    "duplicate",
    "price",
    "arithmetic",
]


class Finding(Struct, frozen=True, gc=False):
    line: int
    kind: Kind
    detail: str


class Question(Struct, frozen=True):
    question: str
    answered: bool
    answer: str
    """If not `answered`, what the claim could survive and how to supply the answer."""


class Scenario(Struct, frozen=True):
    """The audited bets with one thing changed."""

    key: str
    name: str
    n: int
    staked: float | None
    profit: float | None
    roi: Estimate


class Drawdown(Struct, frozen=True):
    """The deepest fall from a peak, beside that of the same bets with no edge."""

    observed: float
    typical: float
    low: float
    high: float
    """Luck gives from `low` to `high` 95 times in 100."""


class Chasing(Struct, frozen=True):
    """The mean stake after a losing bet and after a winning one."""

    after_loss: float
    after_win: float
    chases: bool


class Curve(Struct, frozen=True):
    """The decided audited bets in time order, thinned. Each list has an item for each point."""

    bets: list[int] = []
    """How many bets have been decided so far."""
    day: list[date | None] = []
    profit: list[float] = []
    variance: list[float] = []
    """That of the running profit with no edge, so luck stays within 1.96 times its root."""


class System(Struct, frozen=True):
    name: str
    n: int
    staked: float
    profit: float
    roi: float


class Forecaster(Struct, frozen=True):
    """One model's probabilities, by market."""

    model: str
    forecasts: dict[str, MarketFigures]


class Counts(Struct, kw_only=True):
    """What became of the bets or forecasts. `read` is the sum of the next five."""

    read: int = 0
    decided: int = 0
    void: int = 0
    open: int = 0
    late: int = 0
    repeated: int = 0
    """Duplicates, and forecasts that were revised."""
    checked: int = 0
    """Regraded against the results."""
    on_its_word: int = 0
    """Settled only by what the sheet says."""


class AuditReport(Struct, kw_only=True):
    """The `--json` output of `audit FILE` and of `audit --bets`."""

    name: str
    verdict: Verdict
    headline: str
    explanation: list[str]
    claimed: BetFigures = BetFigures(0)
    audited: BetFigures = BetFigures(0)
    live: BetFigures | None = None
    adjusted_p_value: float | None = None
    variants: int | None = None
    looks: int | None = None
    variants_survived: int | None = None
    """The most variants that could have been tried with the claim still worth testing."""
    questions: list[Question] = []
    findings: list[Finding] = []
    remarks: list[LineNote] = []
    """Corrections and doubts that accuse nobody, such as a winner left pending."""
    fragility: list[Scenario] = []
    drawdown: Drawdown | None = None
    chasing: Chasing | None = None
    curve: Curve = Curve()
    systems: list[System] = []
    """If the sheet holds several, the least likely to be luck first."""
    models: list[Forecaster] = []
    """For a file of probabilities."""
    counts: Counts | None = None
    word_reasons: dict[str, int] = {}
    """How many bets rest on the sheet's word, for each reason."""
    notes: list[str] = []
    """Habits that the figures show, and what was assumed in reading the sheet."""
    refused: list[LineNote] = []
    skipped: list[LineNote] = []


class Noise(Struct, kw_only=True):
    """The `--json` output of `noise`."""

    bets: int
    odds: float
    variants: int
    edge: float
    per_year: int
    roi_sd: float
    low: float
    high: float
    """With no edge, one system's ROI lies from `low` to `high` at least 95 times in 100."""
    expected_best_roi: float
    bets_needed: BetsNeeded
    years_needed: dict[str, float]
    """For each of `bets_needed`, at `per_year` bets a year."""
    explanation: list[str]


class Filter(Struct, frozen=True):
    """One rule that the search tried, at level stakes."""

    league: str
    outcome: str
    odds: str
    n: int
    roi: float
    later_n: int
    later_roi: float | None


class SearchReport(Struct, kw_only=True):
    """The `--json` output of `audit --search`."""

    verdict: Verdict
    headline: str
    explanation: list[str]
    variants: int
    matches: int
    later_matches: int
    later_from: date
    best: Filter
    claimed: BetFigures
    """The best filter on the matches that were searched."""
    live: BetFigures
    """The same filter on the later matches."""
    expected_best_roi: float
    adjusted_p_value: float
    questions: list[Question]
    leaders: list[Filter]
    books: dict[str, int]
    """How many matches took their prices from each book."""
