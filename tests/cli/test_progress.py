import sys

import numba

from handforest_app.cli.progress import compile_notice


def test_compiling_is_explained_once_and_only_when_it_happens(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    kernel = numba.njit(lambda x: x + 1)
    with compile_notice():
        kernel(1)
        kernel(1.0)
    assert capsys.readouterr().err.count("Compiling") == 1
    with compile_notice():
        kernel(1)
    assert capsys.readouterr().err == ""
