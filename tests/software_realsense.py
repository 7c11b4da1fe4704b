"""A RealSense made with the SDK's own software device, so that tests need no camera and no mock."""

import threading
import time

import numpy as np
import pyrealsense2 as rs

WIDTH, HEIGHT, FOCAL, FPS = 160, 120, 130.0, 30


class SoftwareCamera:
    """Frame n has a depth of 1000 + n units everywhere, and a red of n."""

    def __init__(self, serial="1234", unit=0.00025, colour=True):
        self.unit, self.sent = unit, 0
        self.device = rs.software_device()
        self.device.register_info(rs.camera_info.name, "Software RealSense")
        self.device.register_info(rs.camera_info.serial_number, serial)
        self.streams = [self._add("Depth", rs.stream.depth, rs.format.z16, 2)]
        self.streams[0][0].add_read_only_option(rs.option.depth_units, unit)
        if colour:
            self.streams.append(self._add("Colour", rs.stream.color, rs.format.rgb8, 3))
            extrinsics = rs.extrinsics()
            extrinsics.rotation, extrinsics.translation = np.eye(3).ravel().tolist(), [0, 0, 0]
            self.streams[0][1].register_extrinsics_to(self.streams[1][1], extrinsics)
        self.device.create_matcher(rs.matchers.default)
        self._listed = []

    def _add(self, name, kind, format, bytes_per_pixel):
        lens = rs.intrinsics()
        lens.width, lens.height, lens.ppx, lens.ppy = WIDTH, HEIGHT, WIDTH / 2, HEIGHT / 2
        lens.fx = lens.fy = FOCAL
        stream = rs.video_stream()
        stream.type, stream.fmt, stream.bpp, stream.uid = kind, format, bytes_per_pixel, bytes_per_pixel
        stream.width, stream.height, stream.fps, stream.intrinsics = WIDTH, HEIGHT, FPS, lens
        sensor = self.device.add_sensor(name)
        return sensor, sensor.add_video_stream(stream, True), bytes_per_pixel

    def send(self, depth=True, colour=True):
        """Send the next frame, and wait as a real camera would."""
        images = (
            np.full((HEIGHT, WIDTH), 1000 + self.sent, np.uint16),
            np.full((HEIGHT, WIDTH, 3), (self.sent % 256, 100, 200), np.uint8),
        )
        for (sensor, profile, size), image, wanted in zip(
            self.streams, images, (depth, colour), strict=False
        ):
            if wanted:
                frame = rs.software_video_frame()
                frame.pixels, frame.bpp, frame.stride = image, size, size * WIDTH
                frame.timestamp, frame.domain = (
                    5000 + self.sent * 1000 / FPS,
                    rs.timestamp_domain.hardware_clock,
                )
                frame.frame_number, frame.depth_units = self.sent + 1, self.unit
                frame.profile = profile.as_video_stream_profile()
                sensor.on_video_frame(frame)
        self.sent += 1
        time.sleep(1 / FPS)

    def record(self, path, count, no_depth=(), no_colour=()):
        recorder = rs.recorder(str(path), self.device)
        sensors = recorder.query_sensors()
        for sensor in sensors:
            sensor.open(sensor.get_stream_profiles()[0])
            sensor.start(lambda frame: None)
        for n in range(count):
            self.send(n not in no_depth, n not in no_colour)
        for sensor in sensors:
            sensor.stop()
            sensor.close()
        return path

    def plug_in(self, context):
        # The context holds a software device weakly: it is there for as long as this list is kept.
        context.set_devices_changed_callback(lambda event: self._listed.append(event.get_new_devices()))
        self.device.add_to(context)
        context.set_devices_changed_callback(lambda event: None)
        self._feeder = threading.Thread(target=self._feed, daemon=True)
        self._feeder.start()

    def unplug(self):
        self._listed.clear()
        self._feeder.join()

    def _feed(self):
        while self._listed:
            self.send()
