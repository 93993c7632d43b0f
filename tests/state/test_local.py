import os
import random
import subprocess
import sys

import pytest
from rocksdict import Rdict

from newsloom.errors import NewsloomError, StateError
from newsloom.state.local import LocalState


def test_rows_last_between_openings(tmp_path):
    folder = tmp_path / "new" / "state"
    with LocalState(folder) as state:
        assert dict(state.load()) == {}
        state.commit({b"a": b"1", b"b": b"2", b"empty": b""})
    with LocalState(folder) as state:
        assert len([*state.load()]) == 3
        state.commit({b"a": None, b"c": b"3"})
    with LocalState(folder) as state:
        assert dict(state.load()) == {b"b": b"2", b"c": b"3", b"empty": b""}


def test_a_second_user_of_the_folder_is_turned_away(tmp_path):
    script = "import sys, newsloom.state.local as m; m.LocalState(sys.argv[1]).__enter__()"
    with LocalState(tmp_path):
        other = subprocess.run([sys.executable, "-c", script, tmp_path], capture_output=True, text=True)
        with pytest.raises(NewsloomError, match="in use by another process"), LocalState(tmp_path):
            pass
    assert "in use by another process" in other.stderr


def test_a_damaged_folder_says_what_to_do(tmp_path):
    with LocalState(tmp_path) as state:
        state.commit({b"a": random.Random(1).randbytes(5000)})
    (table,) = tmp_path.rglob("*.sst")
    data = bytearray(table.read_bytes())
    data[1000] ^= 1
    table.write_bytes(data)
    with pytest.raises(StateError, match=r"damaged.*restore it"), LocalState(tmp_path) as state:
        dict(state.load())


class Trap:
    """Makes a folder when it is unpickled."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (self.path,)


def test_nothing_in_the_folder_is_unpickled(tmp_path):
    with LocalState(tmp_path / "real") as state:
        state.commit({b"a": b"1"})
    real = Rdict(str(tmp_path / "real" / "journal"))
    pickling = Rdict(str(tmp_path / "journal"))
    for key in real.keys():  # noqa: SIM118
        pickling[key] = Trap(str(tmp_path / "sprung"))
    pickling.close()
    with LocalState(tmp_path) as state:
        assert dict(state.load()) == {}
    assert not (tmp_path / "sprung").exists()
