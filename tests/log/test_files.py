import os

import pytest

from ledger.errors import InputError
from ledger.log.files import write_atomically


@pytest.mark.parametrize("has_links", [True, False])
def test_a_new_file_never_takes_the_place_of_another(tmp_path, monkeypatch, has_links):
    def as_on_fat(*_):
        raise PermissionError(1, "Operation not permitted")

    if not has_links:
        monkeypatch.setattr(os, "link", as_on_fat)
    write_atomically(tmp_path / "key", b"first", replace=False)
    with pytest.raises(InputError, match="already exists"):
        write_atomically(tmp_path / "key", b"second", replace=False)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"first"]
