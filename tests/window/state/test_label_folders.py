import hashlib
import re

import numpy as np
import pytest
from PIL import Image

import handforest
from handforest.labelling.folders import Labelled
from handforest.labelling.store import LabelStore
from handforest_app.window.state.label_book import own_folder
from handforest_app.window.state.preferences import Preferences
from media import mjpeg_server, numbered, write_video


def folder_of(spec, preferences=None):
    with handforest.open(spec) as source:
        labelled = Labelled(spec, {}, source, source.read(), "colour")
        return own_folder(labelled, preferences or Preferences())[1]


def label(spec, folder):
    with handforest.open(spec) as source:
        frame, store = source.read() and source.read(), LabelStore(folder, "colour")
    store.save(store.name_of(frame), frame, np.ones(frame.shape, np.uint8))
    return store.names()


def labels_of(spec):
    return LabelStore(folder_of(spec), "colour").names()


def release_1_name(title, identity):
    digest = hashlib.sha256(repr((str(identity), None)).encode()).hexdigest()[:8]
    return "-".join([*re.findall(r"\w+", title[:40]), digest])


@pytest.fixture
def clip(tmp_path):
    (tmp_path / "moved").mkdir()
    return write_video(tmp_path / "clip.mp4", numbered(4)).resolve()


def test_labels_follow_a_video_and_do_not_stay_with_its_path(clip):
    names = label(clip, folder_of(clip))
    moved = clip.rename(clip.parent / "moved" / "renamed.mp4")
    assert labels_of(write_video(clip, numbered(9)[5:])) == []
    assert labels_of(moved) == names


@pytest.mark.parametrize("has_moved", [False, True])
def test_a_folder_of_release_1_goes_to_the_video_that_it_was_made_from(clip, home, has_moved):
    names = label(clip, home / "labels" / release_1_name("clip.mp4", clip))
    if has_moved:
        old, clip = clip, clip.rename(clip.parent / "moved" / "clip.mp4")
        assert labels_of(write_video(old, numbered(9)[5:])) == []
    assert labels_of(clip) == names
    assert labels_of(clip.rename(clip.with_stem("renamed"))) == names


def test_a_folder_that_was_chosen_in_release_1_stays_chosen(clip, tmp_path):
    preferences = Preferences()
    preferences.set(label_folders={release_1_name("clip.mp4", clip): str(tmp_path / "mine")})
    assert folder_of(clip, preferences) == tmp_path / "mine"
    assert folder_of(clip.rename(clip.with_stem("renamed")), preferences) == tmp_path / "mine"


def test_a_folder_of_images_keeps_its_labels_when_it_gains_one(tmp_path):
    for name, rgb in zip("bca", numbered(3), strict=True):
        if name == "a":
            names = label(tmp_path, folder_of(tmp_path))
        Image.fromarray(rgb).save(tmp_path / f"{name}.png")
    assert labels_of(tmp_path) == names


def test_a_streams_folder_loses_the_password_that_release_1_put_in_its_name(home):
    with mjpeg_server(numbered(4)) as url:
        url += "/secret"
        names = label(url, home / "labels" / release_1_name(url, url))
        assert labels_of(url) == names and labels_of(url + "-other") == []
    assert not list(home.rglob("*secret*"))
