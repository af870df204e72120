"""The import rules of docs/architecture.md."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
FOUNDATIONS = ["log", "football", "scoring"]
LAYERS = [*FOUNDATIONS, "sources", "record", "audit", "models", "site", "jobs"]


def imports(folder):
    for file in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((file.name, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield from ((file.name, f"{node.module}.{alias.name}") for alias in node.names)


def test_every_folder_has_a_place():
    assert {path.parent.name for path in ROOT.glob("ledger/*/__init__.py")} == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_from_those_before_it(layer):
    earlier = [] if layer in FOUNDATIONS else LAYERS[: LAYERS.index(layer)]
    allowed = tuple(f"ledger.{name}." for name in ("errors", "resources", layer, *earlier))
    ours = [(file, name) for file, name in imports(f"ledger/{layer}") if name.startswith("ledger")]
    assert ours and [(file, name) for file, name in ours if not name.startswith(allowed)] == []


@pytest.mark.parametrize("layer", ["football", "scoring"])
def test_the_pure_layers_touch_no_table_database_or_network(layer):
    used = {name.split(".")[0] for _, name in imports(f"ledger/{layer}")}
    assert not used & {"pandas", "sqlite3", "httpx", "os", "socket"}


def test_the_library_never_prints_or_parses_options():
    assert [pair for pair in imports("ledger") if pair[1].startswith(("typer", "ledger.cli"))] == []
