"""What each kind must obey: "Entries and their rules" in docs/format.md."""

import math
import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from fractions import Fraction
from typing import Any

from .second_verifier_notes import key_name, read_checkpoint, read_key, sha256
from .second_verifier_spelling import Broken, decimal, need

Entry = dict[str, Any]


def line(written: str, signed: bool) -> Fraction:
    size = decimal(written.removeprefix("-") if signed else written)
    need(size < 100 and (size * 4).denominator == 1, "a multiple of 0.25 below 100")
    need(size > 0 or (signed and written == "0"), "0 only as a handicap, with no sign")
    return size


def market_family(market: str, closing: bool) -> str:
    if market in ("1x2", "btts"):
        return market
    if market.startswith("ou"):
        need(line(market[2:], signed=False).denominator == 2 or closing, "a half line")
        return "total"
    need(closing and market.startswith("ah"), "a known market")
    line(market[2:], signed=True)
    return "ah"


def outcomes(family: str) -> int:
    return 3 if family == "1x2" else 2


def pick_family(pick: str) -> str:
    match pick.split(" "):
        case ["1x2", "home" | "draw" | "away"] | ["dc", "1X" | "X2" | "12"]:
            return "1x2"
        case ["dnb", "home" | "away"]:
            return "1x2"
        case ["btts", "yes" | "no"]:
            return "btts"
        case ["total", "over" | "under", written]:
            line(written, signed=False)
            return "total"
        case ["ah", "home" | "away", written]:
            line(written, signed=True)
            return "ah"
        case ["score", goals] if re.fullmatch("[1-9]?[0-9]-[1-9]?[0-9]", goals):
            return "score"
    raise Broken("a known pick")


def different(seqs: list[int], most: int) -> None:
    need(1 <= len(seqs) == len(set(seqs)) <= most, f"1 to {most} different fixtures")


def forecast_cover(forecast: Entry) -> Entry:
    """Check a forecast's probabilities, and return the cover that its seal would have."""
    family = market_family(forecast["market"], closing=False)
    need(len(forecast["p"]) == outcomes(family), "one probability for each outcome")
    need(sum(forecast["p"]) == 10**9, "a sum of 10^9")
    need(forecast["retrospective"] or 0 not in forecast["p"], "no zero")
    need(forecast["retrospective"] or forecast["logged"] is None, "no logged")
    fixtures = [forecast["fixture"]]
    return {"model": forecast["model"], "fixtures": fixtures, "families": [family], "risk": None}


def bet_cover(bet: Entry) -> Entry:
    """Check a bet's picks and amounts, and return the cover that its seal would have."""
    fixtures = [leg["fixture"] for leg in bet["legs"]]
    odds = [leg["odds"] for leg in bet["legs"]]
    stake, commission = bet["stake"], bet["commission"]
    different(fixtures, 1 if bet["lay"] else 25)
    need(all(1 < price <= 10**6 for price in odds), "1 < odds <= 10^6")
    need(math.prod(map(float, odds)) <= 10**9, "odds of at most 10^9 in all")
    need(0 < stake <= 10**9, "0 < stake <= 10^9")
    need(commission is None or 0 < commission < 1, "0 < commission < 1")
    for amount in (*odds, stake, commission or 0):
        need((amount * 10**6).denominator == 1, "at most six decimals")
    need(bet["retrospective"] or bet["logged"] is None, "no logged")
    return {
        "model": bet["model"],
        "fixtures": fixtures,
        "families": [pick_family(leg["pick"]) for leg in bet["legs"]],
        "risk": stake * (odds[0] - 1) if bet["lay"] else stake,
    }


def match_day(kickoff: datetime, timed: bool) -> date:
    return (kickoff + timedelta(hours=0 if timed else 12)).date()


@dataclass
class Fixture:
    first_day: date
    kickoff: datetime
    timed: bool
    had_result: bool = False

    def in_window(self, day: date) -> bool:
        return abs((day - self.first_day).days) <= 2


class Rules:
    """What the entries so far have settled. Each kind has the method of its name."""

    def __init__(self) -> None:
        self.first: Entry = {}
        self.fixtures: dict[int, Fixture] = {}
        self.standing_bets: dict[int, list[int]] = {}
        self.closed_seals: dict[int, Entry] = {}

    def obey(self, entry: Entry) -> None:
        need((entry["kind"] == "genesis") == (entry["seq"] == 0), "genesis first, and only first")
        if entry["kind"] not in ("anchors", "alias", "staking"):
            getattr(self, entry["kind"])(entry)

    def named(self, seqs: list[int], most: int = 25) -> list[Fixture]:
        different(seqs, most)
        need(all(seq in self.fixtures for seq in seqs), "earlier fixtures")
        return [self.fixtures[seq] for seq in seqs]

    def in_time(self, entry: Entry, seqs: list[int]) -> None:
        for fixture in self.named(seqs):
            need(entry.get("retrospective") or entry["at"] < fixture.kickoff, "before kickoff")

    def genesis(self, entry: Entry) -> None:
        need(entry["format"] >= 1, "a format of at least 1")
        need(read_key(entry["key"]).name == entry["origin"], "a key named as the origin")
        if entry["predecessor"]:
            key_name(read_checkpoint(entry["predecessor"]).origin)
        self.first = entry

    def upgrade(self, entry: Entry) -> None:
        need(entry["format"] > self.first["format"], "a higher format")

    def fixture(self, entry: Entry) -> None:
        need(entry["home"] != entry["away"], "two different clubs")
        kickoff, timed = entry["kickoff"], entry["timed"]
        self.fixtures[entry["seq"]] = Fixture(match_day(kickoff, timed), kickoff, timed)

    def reschedule(self, entry: Entry) -> None:
        [fixture] = self.named([entry["fixture"]])
        need(not fixture.had_result, "no result yet")
        need(fixture.in_window(entry["kickoff"].date()), "a day in the window")
        deadline = fixture.kickoff + timedelta(hours=0 if fixture.timed else 24)
        need(entry["kickoff"] <= fixture.kickoff or entry["at"] < deadline, "put off in time")
        fixture.kickoff, fixture.timed = entry["kickoff"], True

    def forecast(self, entry: Entry) -> None:
        self.in_time(entry, forecast_cover(entry)["fixtures"])

    def bet(self, entry: Entry) -> None:
        seqs = bet_cover(entry)["fixtures"]
        self.in_time(entry, seqs)
        if not entry["retrospective"]:
            self.standing_bets[entry["seq"]] = seqs

    def sealed(self, entry: Entry) -> None:
        cover = entry["cover"]
        self.in_time(entry, cover["fixtures"])
        need(len(cover["families"]) == len(cover["fixtures"]), "one family for each fixture")
        if cover["risk"] is None:
            need(cover["families"] in (["1x2"], ["total"], ["btts"]), "one forecast's family")
        else:
            need(cover["risk"] > 0, "a risk above 0")
            need(set(cover["families"]) <= {"1x2", "total", "btts", "ah", "score"}, "families")
            self.standing_bets[entry["seq"]] = cover["fixtures"]
        self.closed_seals[entry["seq"]] = entry

    def reveal(self, entry: Entry) -> None:
        opening = entry["opening"]
        need(opening["seq"] in self.closed_seals, "a seal that is not yet revealed")
        seal = self.closed_seals.pop(opening["seq"])
        head = f"prekick seal v1\n{self.first['origin']}\n{seal['seq']}\n".encode()
        commitment = sha256(head + bytes.fromhex(entry["salt"]) + opening["bytes"])
        need(commitment.hex() == seal["commitment"], "the seal's commitment")
        need((opening["prev"], opening["at"]) == (seal["prev"], seal["at"]), "the seal's place")
        need(not opening["retrospective"], "not retrospective")
        cover = bet_cover(opening) if opening["kind"] == "bet" else forecast_cover(opening)
        need(cover == seal["cover"], "the seal's cover")

    def withdraw(self, entry: Entry) -> None:
        need(entry["bet"] in self.standing_bets, "a forward bet that is not yet withdrawn")
        seqs = self.standing_bets.pop(entry["bet"])
        need(not any(fixture.had_result for fixture in self.named(seqs)), "no result yet")
        self.in_time(entry, seqs)

    def result(self, entry: Entry) -> None:
        need(len(entry["goals"]) == 2 and max(entry["goals"]) <= 99, "two scores of 0 to 99")
        need(entry["at"] >= entry["kickoff"], "not before kickoff")
        for fixture in self.named(entry["fixtures"], 1000):
            need(fixture.in_window(match_day(entry["kickoff"], entry["timed"])), "in the window")
            need(entry["reason"] or not fixture.had_result, "a reason for a correction")
            fixture.had_result = True
        markets = [quote["market"] for quote in entry["closing"]]
        need(len(markets) == len(set(markets)), "no market twice")
        for quote in entry["closing"]:
            family = market_family(quote["market"], closing=True)
            need(len(quote["odds"]) == outcomes(family), "odds for every outcome")
            need(all(1 < price <= 10**6 for price in quote["odds"]), "1 < odds <= 10^6")

    def void(self, entry: Entry) -> None:
        self.named(entry["fixtures"], 1000)
        need(entry["reason"], "a reason")

    def timestamp(self, entry: Entry) -> None:
        need(0 < entry["size"] <= entry["seq"], "0 < size <= seq")

    cosignature = timestamp

    def trial(self, entry: Entry) -> None:
        need(entry["test_to"] >= entry["test_from"], "test_to is not before test_from")
