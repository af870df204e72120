"""The wheel holds all that the command needs, outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
RUN = """
import sys
sys.path[:0], sys.argv[1:3] = sys.argv[1:3], []
from ledger.cli.main import main
main()
"""


def test_the_demo_runs_from_the_wheel_in_another_locale_and_zone(tmp_path):
    source = tmp_path / "source"
    for folder in ("ledger", "cli", "schemas", "data"):
        shutil.copytree(ROOT / folder, source / folder)
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / file, source)
    build = "from setuptools.build_meta import build_wheel; build_wheel('..')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name.split("/")[0].split("-")[0] for name in wheel.namelist()} == {
            "ledger",
            "prekick",
        }
        assert {"ledger/py.typed", "ledger/schemas/entry.json"} <= set(wheel.namelist())
        assert any(name.endswith(".pem") for name in wheel.namelist())
        wheel.extractall(tmp_path / "installed")
    shutil.rmtree(source)

    # Without `site`, the editable install of the checkout cannot stand in for a missing file.
    paths = tmp_path / "installed", sysconfig.get_path("purelib")
    command = [sys.executable, "-S", "-X", "utf8=0", "-c", RUN, *paths, "demo", "--json"]
    env = os.environ | {"LC_ALL": "POSIX", "PYTHONCOERCECLOCALE": "0", "TZ": "Pacific/Auckland"}
    ran = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True)
    assert ran.returncode == 0, ran.stderr
    assert not json.loads(ran.stdout)["edited"]["ok"]
