import numpy as np
import pytest

from handforest.synthetic.canvas import Camera, Canvas, Light
from handforest.synthetic.mesh import SLEEVE, box, ellipsoid, normals, tube
from handforest.synthetic.sculpt import Cone, sculpt
from handforest.synthetic.sensor import DepthSensor

CAMERA = Camera.looking((0, 0, 1), (0, 0, 0), focal=1.0)
WALL = box((4, 4, 0.2), (0, 0, -1.1), 1)


def draw(*meshes, light=None):
    return Canvas.blank(CAMERA, (200, 100), light).draw(meshes)


def labelled(mesh, label):
    return mesh._replace(labels=np.full_like(mesh.labels, label))


@pytest.mark.parametrize("mirror", [1, -1])
def test_a_box_is_drawn_where_a_pinhole_puts_it(mirror):
    cube = labelled(box((0.2, 0.1, 0.2), (0.2 * mirror, 0.1, -0.1), 1), 3).moved(np.diag([mirror, 1.0, 1.0]))
    for canvas in (draw(cube, WALL), draw(WALL, cube)):
        front = np.zeros((100, 200), bool)
        front[20:40, 120:160] = True
        assert np.array_equal(canvas.nearness > 0.9999, front)
        assert (canvas.labels()[front] == 3).all()
        assert canvas.nearness[90, 10] == pytest.approx(1 / 2)


def test_a_ball_is_brightest_towards_the_lamp():
    rgb = draw(ellipsoid(0.2, (0, 0, 0), 0.7), light=Light(direction=(-1, 0, -0.3))).rgb.astype(int)
    assert rgb[50, 70, 0] > rgb[50, 130, 0] + 50


def test_a_sculpted_sphere_is_round_closed_and_faces_outwards():
    vertices, faces, _ = sculpt([Cone((5, 0, 0), (5, 0, 0), 10, 10, 1)], cell=1)
    radial = vertices - (5, 0, 0)
    assert np.linalg.norm(radial, axis=1) == pytest.approx(10, abs=0.1)
    assert ((normals(vertices, faces) * radial).sum(axis=1) > 9.5).all()
    assert len(vertices) - len(faces) / 2 == 2  # Euler's formula for a sphere


@pytest.mark.parametrize(("baseline", "shadow"), [(0.05, slice(86, 90)), (-0.05, slice(110, 114))])
def test_the_projectors_shadow_falls_on_its_far_side(baseline, shadow):
    canvas = draw(WALL, box((0.1, 1, 0.001), (0, 0, 0), 1))
    depth, _ = DepthSensor(baseline=baseline, grain=0, waves=0).capture(canvas, np.random.default_rng(0))
    assert np.flatnonzero(depth.array[50] == 0).tolist() == list(range(200))[shadow]
    assert (depth.array[50, 100], depth.array[50, 10], depth.fx) == pytest.approx((1000, 2000, 200), abs=1)


def test_a_sleeve_is_forearm_only_in_depth():
    canvas = draw(tube((0, -0.3, 0), (0, 0.3, 0), (0.05, 0.05), 1, SLEEVE))
    assert not canvas.labels().any()
    assert DepthSensor().capture(canvas, np.random.default_rng(0))[1][50, 100] == 4
