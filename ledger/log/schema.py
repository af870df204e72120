"""The SQLite file's layout and its migrations, which may add tables but never touch an entry."""

import sqlite3

from sqlite_utils import Database, Migrations

from ledger.resources import shipped

migrations = Migrations("prekick")


def _run_script(db: Database, name: str) -> None:
    # One statement at a time, since `executescript` would commit the migration half-way.
    statement = ""
    for line in shipped("schemas", name).read_text("utf-8").splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            db.execute(statement)
            statement = ""


@migrations()
def layout_1(db: Database) -> None:
    _run_script(db, "tables.sql")
    _run_script(db, "views.sql")
    db.execute("PRAGMA user_version = 1")


def migrate(connection: sqlite3.Connection) -> None:
    migrations.apply(Database(connection, execute_plugins=False))
