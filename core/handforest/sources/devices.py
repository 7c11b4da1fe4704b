"""Every camera on this machine, each listed once."""

from typing import NamedTuple

from handforest.sources import camera, realsense


class Device(NamedTuple):
    name: str
    spec: int | str  # what `handforest.open` takes


def list_webcams() -> list[Device]:
    return [Device(each.name, each.number) for each in camera.list_cameras() if not each.is_realsense]


def list_devices() -> list[Device]:
    """Webcams, then RealSense cameras."""
    served = [Device(f"{each.name} ({each.serial})", each.spec) for each in realsense.list_realsense()]
    return list_webcams() + (served or _unserved_realsense())


def first_device() -> int | str:
    """The SDK is slow to start, so it is asked only where there is no webcam."""
    return next((device.spec for device in list_webcams() or list_devices()), 0)


def _unserved_realsense() -> list[Device]:
    """One that the SDK does not list: its colour if the name tells which that is, or else why not."""
    sensors = [each for each in camera.list_cameras() if each.is_realsense]
    colour = [Device(each.name, each.number) for each in sensors if each.name.rstrip().endswith("RGB")]
    return colour or [Device(each.name, "realsense") for each in sensors[:1]]
