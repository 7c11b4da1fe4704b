import os
import tempfile
from pathlib import Path

import numba
import pytest

from handforest.support import kernel_cache


@pytest.fixture
def choose(tmp_path, monkeypatch):
    """Where kernels go when nothing can be written. Root can write anywhere, so that answer is given."""
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))

    def choose(can_write=lambda folder: False):
        monkeypatch.setenv("NUMBA_CACHE_DIR", "")
        monkeypatch.setattr(kernel_cache, "_can_write", can_write)
        kernel_cache.ensure_kernel_cache()
        return os.environ["NUMBA_CACHE_DIR"]

    yield choose
    monkeypatch.undo()
    numba.config.reload_config()


def test_the_installation_comes_first_and_then_the_users_cache(choose):
    assert not choose(lambda folder: folder.name == "__pycache__")
    assert "numba" in Path(choose(lambda folder: "numba" in folder.parts)).parts


def test_a_folder_that_refuses_a_file_is_asked_only_once(tmp_path, monkeypatch):
    assert kernel_cache._can_write(tmp_path) and not any(tmp_path.iterdir())
    tries = []

    def refuse(path, *arguments):
        tries.append(path)
        raise PermissionError

    with monkeypatch.context() as patch:
        patch.setattr(os, "open", refuse)
        can_write = kernel_cache._can_write(tmp_path)
    assert not can_write and len(tries) == 1


@pytest.mark.skipif(os.name == "nt", reason="about Unix permissions")
def test_the_fallback_is_reused_only_while_it_is_private(choose, tmp_path):
    folder = choose()
    assert Path(folder).parent == tmp_path and choose() == folder == numba.config.CACHE_DIR
    Path(folder).chmod(0o777)
    assert choose() != folder
    Path(folder).rmdir()
    Path(folder).symlink_to(tempfile.mkdtemp())
    assert choose() != folder
