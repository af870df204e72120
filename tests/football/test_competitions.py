from zoneinfo import ZoneInfo

import pytest

from ledger.football.competitions import (
    competition_key,
    competition_kind,
    competition_name,
    competition_zone,
)
from ledger.resources import shipped

NAMES = {
    "E0": "e0; EPL; Premier League; Barclays Premier League; English Premier League 2024/25; "
    "England - Premier League; 2024-25 Premier League; Premier League 24/25; "
    "Premier League (England)",
    "E1": "Championship; English League Championship; EFL Championship",
    "E2": "English League One 2024/25; League 1",
    "EC": "National League; England Conference",
    "SC0": "Scottish Premiership 2019/20; Scotland Premier League",
    "SC1": "Scottish Championship",
    "D1": "Bundesliga; Deutsche Bundesliga 2024/25; 1. Bundesliga",
    "D2": "German 2. Bundesliga; Deutsche 2. Bundesliga 2024/25; Bundesliga 2",
    "SP1": "La Liga; Primera Division; Spain Primera División 2024/25; "
    "Primera División de España 2020/21",
    "I1": "Serie A; Italian Serie A 2024/25",
    "F1": "Ligue 1 2024-2025; French Ligue 1",
    "T1": "Turkish Süper Lig 2024/25",
    "ARG": "Argentina Liga Profesional ; Argentina Primera Division",
    "AUT": "Austria Bundesliga; Österr. Bundesliga 2024/25",
    "BRA": "Brazil Serie A; Brasileiro Série A; Serie A (Brazil)",
    "CHN": "China Super League",
    "DNK": "Denmark Superliga",
    "FIN": "Finland Veikkausliiga",
    "IRL": "Ireland Premier Division",
    "JPN": "Japan  J1 League; Japanese J League",
    "MEX": "Mexico Liga MX; Mexican Primera Division Torneo Apertura",
    "NOR": "Norway Eliteserien",
    "POL": "Poland Ekstraklasa",
    "ROU": "Romania Superliga; Romania Liga 1",
    "RUS": "Russia Premier League",
    "SWE": "Sweden Allsvenskan",
    "SWZ": "Switzerland Super League",
    "USA": "USA MLS; Major League Soccer 2025",
    "": "; \t",
    "northern league": "Northern League; NORTHERN  league 2031/32",
}


@pytest.mark.parametrize("key", NAMES)
def test_names_of_one_competition_share_its_key(key):
    names = NAMES[key].split("; ")
    assert {name: competition_key(name) for name in names} == dict.fromkeys(names, key)


@pytest.mark.parametrize(
    "name",
    [
        "FA Cup",
        "English League Cup",
        "Scottish Cup",
        "Premier League Cup",
        "Premier League 2",
        "Ukraine Premier League",
        "Championship Play-offs",
        "National League South",
        "Conference League",
        "European Championship",
        "Frauen-Bundesliga",
        "Argentina Copa De La Liga Profesional",
        "Super League",
        "Chile Primera Division",
    ],
)
def test_cups_and_namesakes_get_no_leagues_code(name):
    assert competition_key(name).islower()


def test_names_to_show():
    assert competition_name("E0") == "Premier League"
    assert competition_name("USA MLS") == "MLS"
    assert competition_name(" Northern  League ") == "Northern League"
    assert competition_name("") == ""


def test_zones():
    assert competition_zone("Scottish Premiership 2024/25") == "Europe/London"
    assert competition_zone("Japan J1 League") == "Asia/Tokyo"
    for name in ("USA MLS", "RUS", "Brazil Serie A", "Champions League", "Northern League", ""):
        assert competition_zone(name) is None


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        ("men", "E0; FA Cup; USA MLS; Champions League"),
        ("women", "WSL; National Women's Soccer League; Liga F; Serie A Femminile; Women's U19"),
        ("youth", "Premier League 2; UEFA Youth League; Serie A U-20; Primavera 1"),
        ("", "; Northern League"),
    ],
)
def test_kinds(kind, names):
    assert {competition_kind(name) for name in names.split("; ")} == {kind}


def test_every_shipped_name_leads_to_its_own_line():
    for line in shipped("data", "competitions.txt").read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            code, shown, zone, countries, bare, national = map(str.strip, line.split("|"))
            names = [code, shown, *bare.split(", ")]
            for name in filter(None, national.split(", ")):
                names += [f"{country} {name}" for country in countries.split(", ")]
            for name in filter(None, names):
                assert competition_name(name) == shown
                assert competition_name(competition_key(name)) == shown
            assert not zone or ZoneInfo(zone)
