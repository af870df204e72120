import pytest

from ledger.errors import InputError
from ledger.football.clubs import Clubs
from ledger.football.pick_text import parse_pick
from ledger.football.picks import Pick

CLUBS = Clubs()

SAID = {
    "1x2 home": "Hull; hull city; Hull City AFC; 1; H; Home; Home win; Hull to win; Hull win; "
    "Hull ML; Hull Moneyline; Match Odds: Hull; Hull-Match Odds; Hull (90 mins); 1X2 - 1; "
    "Full Time Result - Hull; Hull to win in 90 minutes",
    "1x2 draw": "X; x; N; Draw; The Draw; Tie; Match nul; The Draw-Match Odds",
    "1x2 away": "Coventry; Coventry City; 2; Away; AWAY WIN;   Coventry   wins ",
    "dc 1X": "1X; X1; 1N; Hull or draw; draw or Hull; Home or Draw; Hull win or draw; DC 1X; "
    "Double chance: Hull/Draw; 1 or X; Hull to win or draw; Double Chance 1-X",
    "dc X2": "X2; N2; Coventry or the draw; X2 double chance",
    "dc 12": "12; Hull or Coventry; DC 1/2; DC 1-2",
    "dnb home": "Hull DNB; DNB Hull; Hull draw no bet; DNB1; 1 DNB; Hull (DNB); Hull to win DNB",
    "dnb away": "Draw No Bet: Coventry; DNB 2; Draw no bet - Coventry",
    "total over 2.5": "O2.5; o 2.5; Over 2.5; over 2,5 goals; Over 2½; >2.5; 3+ goals; "
    "plus de 2,5 buts; Total Goals Over 2.5; Goals over 2.5; Over (2.5); Über 2,5 Tore",
    "total under 2.5": "U2.5; Under 2,5 goals; moins de 2,5 buts; under 2.5 Total Goals",
    "total over 3": "over 3 Total Goals; O3.0",
    "total over 2.25": "Over 2.25; Over 2,25; Over 2,2.5; Over 2/2.5; over 2.0, 2.5",
    "total under 2.75": "Under 2.5,3; Goal line under 2.5/3",
    "total over 9.5": "Over 9.5 goals",
    "btts yes": "BTTS; BTTS yes; GG; BTTS - Yes; BTTS-Yes; Both teams to score; BTTS (Y); "
    "les deux équipes marquent; Both teams to score? Yes",
    "btts no": "BTTS no; NG; No BTTS; BTTS: No; BTTS-No; BTTS/No",
    "score 2-1": "2-1; 2:1; 2 - 1; 2–1; CS 2-1; Correct score 2-1; Hull 2-1; Hull to win 2-1; "
    "Hull 2-1 Coventry; 2-1 Hull",
    "score 1-2": "1-2; Coventry 2-1; 2-1 to Coventry; Hull 1-2 Coventry; Coventry 2-1 Hull",
    "score 1-1": "1-1; Draw 1-1; 1-1 draw",
    "ah away -0.25": "Coventry -0.25; Coventry −0.25; Coventry -0,25; Coventry (0, -0.5); "
    "Coventry -0/0.5; Coventry-0.25; Coventry AH -0.25; AH2 -0.25; 2 (-0.25); -0.25 Coventry; "
    "Coventry -¼; Coventry handicap -0.25; Asian Handicap - Coventry -0.25",
    "ah home -0.25": "Hull (0, -0.5); Hull 0/-0.5; Hull -0.5,0",
    "ah home -0.75": "Hull -0.5,-1; Hull -0.5/1; Hull -0.5, -1.0; Hull -.75",
    "ah home -1": "AH1 -1; Hull -1; Hull (-1); Home -1.0; Hull -1 AH; Hull -1 goal",
    "ah home 0.5": "Hull +0.5 Spread; Hull +½; Hull AH 0.5; Hull + 0.5",
    "ah home 0.75": "Hull +0.5,+1; Hull +0.5/1",
    "ah home 0": "Hull 0; Hull +0; Hull -0; Hull AH0; Hull (0.0); Hull pk",
}


@pytest.mark.parametrize("stored", SAID)
def test_picks_as_people_say_them(stored):
    said = SAID[stored].split("; ")
    read = {text: str(parse_pick(text, "Hull", "Coventry", CLUBS)) for text in said}
    assert read == dict.fromkeys(said, stored)


def test_every_stored_spelling_reads_back():
    lines = [quarters / 4 for quarters in range(1, 50)]
    picks = [
        *(Pick("1x2", side) for side in ("home", "draw", "away")),
        *(Pick("dc", side) for side in ("1X", "X2", "12")),
        *(Pick("dnb", side) for side in ("home", "away")),
        *(Pick("btts", side) for side in ("yes", "no")),
        *(Pick("score", f"{home}-{away}") for home in range(11) for away in range(11)),
        *(Pick("total", side, line) for side in ("over", "under") for line in lines),
        *(Pick("ah", side, s * x) for side in ("home", "away") for x in lines for s in (1, 0, -1)),
    ]
    for pick in picks:
        assert parse_pick(str(pick), "DC United", "Hull", CLUBS) == pick
        assert parse_pick(str(pick).upper(), "DC United", "Hull", CLUBS) == pick


@pytest.mark.parametrize(
    ("market", "text", "stored"),
    [
        ("Match Odds", "Coventry", "1x2 away"),
        ("Match Odds", "The Draw", "1x2 draw"),
        ("1X2", "1", "1x2 home"),
        ("Over/Under 2.5 Goals", "Over", "total over 2.5"),
        ("Over/Under 2.5 Goals", "Under 2.5 Goals", "total under 2.5"),
        ("O/U", "U 3.25", "total under 3.25"),
        ("ou2.5", "over", "total over 2.5"),
        ("Goals", "Over 1.5", "total over 1.5"),
        ("Over 2.5 Goals", "Yes", "total over 2.5"),
        ("Over 2.5 Goals", "No", "total under 2.5"),
        ("Draw No Bet", "Hull", "dnb home"),
        ("Both teams to score", "Yes", "btts yes"),
        ("Both teams to Score?", "No", "btts no"),
        ("BTTS", "N", "btts no"),
        ("Double Chance", "Draw or Away", "dc X2"),
        ("Double Chance", "Hull/Draw", "dc 1X"),
        ("Correct Score", "0 - 2", "score 0-2"),
        ("Asian Handicap", "Coventry +1.5", "ah away 1.5"),
        ("Asian Handicap", "Hull -1 AH", "ah home -1"),
        ("Asian Handicap -0.5", "Hull", "ah home -0.5"),
        ("AH -0.5", "Coventry +0.5", "ah away 0.5"),
        ("Handicap", "Hull -1.5", "ah home -1.5"),
        ("Single", "Hull", "1x2 home"),
    ],
)
def test_a_market_column_completes_the_pick(market, text, stored):
    assert str(parse_pick(text, "Hull", "Coventry", CLUBS, market)) == stored


REFUSED = (
    "; -; Leeds; Yes; Over; 2.5; DNB; AH; Draw DNB; Draw -1; Hull or Hull; Over 9.5 corners; "
    "Over 9.5; Over 3.5 cards; Hull corners -1.5; 1st half over 0.5; Over 0.5 HT; 1H Hull; "
    "Hull first half; Hull over 1.5; Hull over 1.5 goals; Home over 0.5; Hull to qualify; "
    "Hull to win to nil; Hull clean sheet; Hull to score; Hull -1 EH; Hull -1 European handicap; "
    "Hull -1 handicap; Hull -1 3-way; Hull (0:1); Hull & BTTS; Hull BTTS; Hull and over 2.5; "
    "BTTS & over 2.5; BTTS over 2.5; 1 & O2.5; Hull/Hull; Hull/Draw; 1/X; X/2; 1/2; Lay Hull; "
    "Not Hull; Hull 1.5; Hull 2; Hull @ 2.10; Hull -0.3; Hull -0.5,-1.5; Over 2.6; Over 0; "
    "Over -2.5; Over 2.5 3.5; 2 -1; Coventry 1-2; Hull 1-1; Draw 2-1; 2-3 goals; Hull U21; "
    "Hull to win both halves; Hull win either half; Hull or Coventry or draw; Score draw; "
    "Hull to win by 2; BTTS both halves; Hull -150; Hull ML -1; Hull total; Hull 2-way; "
    "Hull score; Both teams to score or draw; Hull ✗; Hull - 2.50; Hull AH - 1; AH - 1 Hull; "
    "Hull &; Hull +; Hull AET"
)


@pytest.mark.parametrize("text", REFUSED.split("; "))
def test_what_is_not_understood_in_full_is_refused(text):
    with pytest.raises(InputError, match="not a pick that can be graded on Hull v Coventry"):
        parse_pick(text, "Hull", "Coventry", CLUBS)


@pytest.mark.parametrize(
    ("market", "text"),
    [
        ("Half Time", "Hull"),
        ("Half Time Result", "1x2 home"),
        ("Half Time/Full Time", "Hull/Hull"),
        ("To Qualify", "Hull"),
        ("First Half Goals 0.5", "Over 0.5 Goals"),
        ("Corners Over/Under 8.5", "Over"),
        ("Total Cards", "Over 3.5"),
        ("Hull Total Goals", "Over 1.5"),
        ("Hull Over/Under 1.5 Goals", "Over"),
        ("Over/Under 2.5 Goals", "Over 3.5"),
        ("Over/Under 2.5 Goals", "Yes"),
        ("Over/Under", "Over"),
        ("Over 2.5", "Under"),
        ("Over 3 Goals", "No"),
        ("Match Odds", "Hull -1"),
        ("Match Odds", "Hull DNB"),
        ("Match Odds and Both teams to Score", "Hull/Yes"),
        ("Both teams to score", ""),
        ("Both teams to score", "Hull"),
        ("Draw No Bet", "Draw"),
        ("Handicap", "Hull -1"),
        ("European Handicap", "Hull -1"),
        ("Asian Handicap", "Hull"),
        ("Asian Handicap -0.5", "Coventry"),
        ("Asian Handicap -0.5", "Hull -1"),
        ("Hull +1", "Hull +1"),
        ("Goals", "Hull"),
    ],
)
def test_a_market_that_is_unknown_or_contradicts_the_pick_is_refused(market, text):
    with pytest.raises(InputError, match="in the market"):
        parse_pick(text, "Hull", "Coventry", CLUBS, market)


@pytest.mark.parametrize(
    ("match", "text", "stored"),
    [
        ("Nott'm Forest v Bournemouth", "Forest DNB", "dnb home"),
        ("Forest v Bournemouth", "Nottingham Forest", "1x2 home"),
        ("Everton v Brighton & Hove Albion", "Brighton to win", "1x2 away"),
        ("Everton v Brighton", "Brighton & Hove Albion or draw", "dc X2"),
        ("Tottenham v Everton", "Spurs ML", "1x2 home"),
        ("Aston Villa v Arsenal", "Villa +0.5 Spread", "ah home 0.5"),
        ("Man City v Man United", "United", "1x2 away"),
        ("Man City v Arsenal", "City -1.5", "ah home -1.5"),
        ("Dundee v Dundee United", "Dundee", "1x2 home"),
        ("Dundee United v Dundee", "Dundee", "1x2 away"),
        ("Dundee v Dundee United", "Dundee Utd", "1x2 away"),
        ("Inter Milan v AC Milan", "Milan", "1x2 away"),
        ("Northport United v Northport", "Northport", "1x2 away"),
        ("Northport v Eastham", "Northport Town -1", "ah home -1"),
        ("Schalke 04 v 1860 Munich", "Schalke 04", "1x2 home"),
        ("Schalke 04 v 1860 Munich", "Schalke 04 -1", "ah home -1"),
        ("Schalke 04 v 1860 Munich", "Schalke 0", "ah home 0"),
        ("Schalke 04 v 1860 Munich", "1860 Munich +0.25", "ah away 0.25"),
        ("Schalke 04 v 1860 Munich", "1860 München 2-1", "score 1-2"),
        ("Mainz v Hannover", "Hannover 96", "1x2 away"),
        ("Mainz v FC Koln", "1. FC Köln DNB", "dnb away"),
        ("Barcelona B v Lugo", "Barcelona -2", "ah home -2"),
        ("Club 1 v Club 2", "Club 2 -1", "ah away -1"),
        ("DC United v Toronto", "DC United", "1x2 home"),
        ("DC United v Toronto", "D.C. United -0.5", "ah home -0.5"),
        ("DC United v Toronto", "DC X2", "dc X2"),
        ("Bodo/Glimt v Molde", "Bodø/Glimt or draw", "dc 1X"),
        ("Arsenal Women v Chelsea Women", "Chelsea", "1x2 away"),
        ("Зенит v Крылья Советов", "Крылья Советов +1", "ah away 1"),
        ("Алтай v Зенит", "алтай DNB", "dnb home"),
        ("浦和レッズ v ガンバ大阪", "ガンバ大阪 -0.5", "ah away -0.5"),
        ("울산 v 전북", "전북 DNB", "dnb away"),
    ],
)
def test_clubs_by_any_name_that_fits_one_side(match, text, stored):
    assert str(parse_pick(text, *match.split(" v "), CLUBS)) == stored


@pytest.mark.parametrize(
    ("match", "text"),
    [
        ("Man City v Hull", "City"),
        ("Man United v Leeds", "United -1"),
        ("Man City v Man United", "Manchester"),
        ("Real Madrid v Betis", "Real"),
        ("Paris SG v Paris FC", "Paris"),
        ("Sp Lisbon v Sp Braga", "Sporting"),
        ("Northport v Northport United", "Northport City"),
    ],
)
def test_a_name_that_fits_both_clubs_is_refused(match, text):
    with pytest.raises(InputError, match="fits both clubs"):
        parse_pick(text, *match.split(" v "), CLUBS)


@pytest.mark.parametrize(
    ("match", "text"),
    [
        ("Dundee United v Celtic", "Dundee"),
        ("Dundee v Celtic", "Dundee United"),
        ("Man City v Arsenal", "Man Utd"),
        ("Barcelona v Lugo", "Barcelona B"),
        ("Preston v Hull", "Preston no"),
    ],
)
def test_another_club_is_not_taken_for_one_that_plays(match, text):
    with pytest.raises(InputError):
        parse_pick(text, *match.split(" v "), CLUBS)


def test_the_users_aliases_name_a_side():
    clubs = Clubs([("Sky Blues", "Coventry City")])
    assert parse_pick("Sky Blues +1", "Hull", "Coventry", clubs) == Pick("ah", "away", 1)


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        ("Hull to nil", "'Hull -0.75'"),
        ("Hull -1 handicap", "write 'AH'"),
        ("Coventry 1-2", "home goals first"),
        ("Over 10.5", "'over 10.5 goals'"),
    ],
)
def test_a_refusal_says_what_to_write(text, remedy):
    with pytest.raises(InputError, match=remedy):
        parse_pick(text, "Hull", "Coventry", CLUBS)
