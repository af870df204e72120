-- For browsing in sqlite-utils or Datasette. Views verify nothing: trust `prekick verify`.
CREATE VIEW log AS
SELECT seq, json_extract(body, '$.at') AS at, json_extract(body, '$.kind') AS kind, body FROM entries;

CREATE VIEW fixtures AS
SELECT seq, json_extract(body, '$.competition') AS competition, json_extract(body, '$.kickoff') AS kickoff,
    coalesce(json_extract(body, '$.timed'), 1) AS timed, json_extract(body, '$.home') AS home, json_extract(body, '$.away') AS away
FROM entries WHERE json_extract(body, '$.kind') = 'fixture';

-- Forecasts and bets, with revealed ones in the place of their seals.
CREATE VIEW opened AS
SELECT seq, body FROM entries WHERE json_extract(body, '$.kind') IN ('forecast', 'bet')
UNION ALL
SELECT json_extract(body, '$.opening.seq'), json_extract(body, '$.opening') FROM entries WHERE json_extract(body, '$.kind') = 'reveal';

CREATE VIEW forecasts AS
SELECT o.seq, json_extract(o.body, '$.at') AS at, json_extract(o.body, '$.model') AS model,
    coalesce(json_extract(o.body, '$.retrospective'), 0) AS retrospective,
    f.seq AS fixture, f.competition, f.kickoff, f.home, f.away, json_extract(o.body, '$.market') AS market,
    iif(json_extract(o.body, '$.market') = '1x2', (json_extract(o.body, '$.p[0]')) / 1e9, NULL) AS p_home,
    iif(json_extract(o.body, '$.market') = '1x2', (json_extract(o.body, '$.p[1]')) / 1e9, NULL) AS p_draw,
    (json_extract(o.body, '$.p[2]')) / 1e9 AS p_away,
    iif(json_extract(o.body, '$.market') LIKE 'ou%', (json_extract(o.body, '$.p[0]')) / 1e9, NULL) AS p_over,
    iif(json_extract(o.body, '$.market') = 'btts', (json_extract(o.body, '$.p[0]')) / 1e9, NULL) AS p_btts
FROM opened AS o JOIN fixtures AS f ON f.seq = json_extract(o.body, '$.fixture')
WHERE json_extract(o.body, '$.kind') = 'forecast';

-- One row for each leg.
CREATE VIEW bets AS
SELECT o.seq, json_extract(o.body, '$.at') AS at, json_extract(o.body, '$.model') AS model,
    coalesce(json_extract(o.body, '$.retrospective'), 0) AS retrospective, leg.key + 1 AS leg,
    f.seq AS fixture, f.competition, f.kickoff, f.home, f.away, json_extract(leg.value, '$.pick') AS pick,
    CAST(json_extract(leg.value, '$.odds') AS REAL) AS odds, CAST(json_extract(o.body, '$.stake') AS REAL) AS stake,
    coalesce(json_extract(o.body, '$.lay'), 0) AS lay,
    CAST(coalesce(json_extract(o.body, '$.commission'), 0) AS REAL) AS commission, json_extract(o.body, '$.ref') AS ref,
    o.seq IN (SELECT json_extract(body, '$.bet') FROM entries WHERE json_extract(body, '$.kind') = 'withdraw') AS withdrawn
FROM opened AS o, json_each(o.body, '$.legs') AS leg
JOIN fixtures AS f ON f.seq = json_extract(leg.value, '$.fixture')
WHERE json_extract(o.body, '$.kind') = 'bet';

-- The standing result or void of each fixture. SQLite takes the other columns from max()'s row.
CREATE VIEW results AS
SELECT settled.value AS fixture, max(e.seq) AS seq, json_extract(e.body, '$.kind') AS kind,
    f.home, f.away, coalesce(json_extract(e.body, '$.kickoff'), f.kickoff) AS kickoff,
    json_extract(e.body, '$.goals[0]') AS home_goals, json_extract(e.body, '$.goals[1]') AS away_goals,
    json_extract(e.body, '$.source.name') AS source, json_extract(e.body, '$.reason') AS reason
FROM entries AS e, json_each(e.body, '$.fixtures') AS settled
JOIN fixtures AS f ON f.seq = settled.value
WHERE json_extract(e.body, '$.kind') IN ('result', 'void')
GROUP BY settled.value;
