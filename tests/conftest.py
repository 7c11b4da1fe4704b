import os

import pytest

from handforest.files import data_folder


@pytest.fixture(scope="session")
def data():
    """The real datasets. Tests that need them skip without them, except in CI."""
    folder = data_folder()
    if not folder.is_dir():
        reason = f"needs the datasets in {folder}; set HANDFOREST_DATA to where they are"
        pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)
    return folder


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Keep each test's models and settings out of the user's own folder."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HANDFOREST_HOME", str(folder))
    return folder
