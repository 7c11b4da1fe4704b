import os

import pytest
from hypothesis import settings

import handforest_app.window  # noqa: F401 (on Windows it must come before pytest-qt imports Qt)
from handforest.support.files import data_folder

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # some tests import ONNX Runtime themselves
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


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


@pytest.fixture(scope="session")
def blob_model(tmp_path_factory):
    """A small trained model that finds the disc in `scenes.blob_scene`."""
    from handforest import train
    from scenes import write_blobs, write_recipe

    folder = tmp_path_factory.mktemp("blob_model")
    write_blobs(folder / "blobs")
    return train(write_recipe(folder / "blob.yaml"))


@pytest.fixture
def driver(monkeypatch):
    """No driver can be loaded in a test, so pyvirtualcam gets a backend that keeps what it is sent."""
    import pyvirtualcam

    class Driver:
        sent, installed, closed = [], True, False

        def __init__(self, **options):
            if not self.installed:
                raise RuntimeError("no device")

        def send(self, pixels):
            self.sent.append(pixels.copy())

        def close(self):
            Driver.closed = True

    monkeypatch.setattr(pyvirtualcam.camera, "BACKENDS", {"test": Driver})
    return Driver


@pytest.fixture(scope="session")
def torch():
    """PyTorch is an extra that most installs lack, but CI must not skip these tests."""
    return __import__("torch") if os.environ.get("CI") else pytest.importorskip("torch")
