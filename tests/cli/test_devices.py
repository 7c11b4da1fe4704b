from handforest.sources import camera, realsense
from handforest_app.cli import devices


def test_each_camera_is_listed_after_its_source(monkeypatch, capsys):
    monkeypatch.setattr(realsense, "list_realsense", list)
    monkeypatch.setattr(camera, "list_cameras", lambda: [camera.CameraInfo("Desk Cam", 2)])
    devices.command()
    assert capsys.readouterr().out == "2\tDesk Cam\n"
    monkeypatch.setattr(camera, "list_cameras", list)
    devices.command()
    assert "No camera" in capsys.readouterr().err
