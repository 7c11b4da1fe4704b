import pytest

import handforest
from handforest.errors import HandforestError
from handforest.sources import camera, name_of


@pytest.mark.parametrize(
    ("address", "name"),
    [
        ("rtsp://me:secret@cam.test:554/live", "rtsp://cam.test:554"),
        ("http://cam.test/video?pwd=a@secret", "http://cam.test"),
        ("rtsp://cam.test/user=me_password=secret_channel=1", "rtsp://cam.test"),
        ("rtmp://[::1]:1935/secret#secret", "rtmp://[::1]:1935"),
        ("rtsp://me:secret/secret@cam.test/live", "rtsp://..."),
        ("rtsp://me:1234?secret@cam.test/live", "rtsp://..."),
        ("rtsp://me:a@secret/b@cam.test/live", "rtsp://..."),
        ("me:secret@cam.test:554/live", "cam.test:554"),
        ("cam.test/secret/video", "cam.test"),
        ("cam:8080/video?pwd=secret", "cam:8080"),
        ("rtsp:/me:secret@cam.test/live", "..."),
        ("rtsp//me:secret@cam.test", "..."),
    ],
)
def test_only_scheme_host_and_port_are_shown(address, name):
    assert name_of(address) == name


@pytest.mark.parametrize(
    "spec",
    ["clips/a@2x.mp4", "./a.b/c.mp4", r"C:\\a@b\\c.mp4", "C:/a.mp4", "realsense:7", "Web Cam: Web C", 2],
)
def test_other_sources_keep_their_names(spec):
    assert name_of(spec) == str(spec)


def test_an_address_without_its_scheme_is_refused_without_its_password(tmp_path, monkeypatch):
    monkeypatch.setattr(camera, "list_cameras", list)
    for use in (handforest.open, lambda spec: handforest.export(spec, tmp_path)):
        with pytest.raises(HandforestError, match=r"^127\.0\.0\.1:554: no such file") as caught:
            use("me:secret@127.0.0.1:554/secret")
        assert "secret" not in str(caught.value)
