import csv
import errno
import io
import os

import pytest

from engines.core import InputError, csv_text, write_file


def test_a_full_disk_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    path = tmp_path / "m.csp"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        write_file(path, "new")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("m.csp", "old")]


def test_a_read_only_file_is_not_replaced(tmp_path):
    path = tmp_path / "m.csp"
    path.write_text("old")
    path.chmod(0o444)
    with pytest.raises(InputError, match="read-only"):
        write_file(path, "new")
    assert path.read_text() == "old"


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX modes and links")
def test_saving_through_a_link_keeps_the_link_and_the_mode(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_text("old")
    real.chmod(0o640)
    link.symlink_to(real)
    write_file(link, "new")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (
        True,
        "new",
        0o640,
    )


def test_csv_cells_cannot_run_as_formulas_but_numbers_stay_numbers():
    text = csv_text([["=1+1", "@x", "-1+2", "-3", -4, 'a"b,c']])
    assert next(csv.reader(io.StringIO(text))) == ["'=1+1", "'@x", "'-1+2", "-3", "-4", 'a"b,c']
