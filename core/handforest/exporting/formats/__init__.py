"""The output formats, by the names that `--format` takes."""

from handforest import views
from handforest.data.labels import PALETTE
from handforest.exporting.encoding import H264, PRORES_4444
from handforest.exporting.formats.base import Format
from handforest.exporting.formats.coco import Coco
from handforest.exporting.formats.label_video import LabelVideoFormat
from handforest.exporting.formats.movies import Movie
from handforest.exporting.formats.overlay import Overlay
from handforest.exporting.formats.pictures import Pictures
from handforest.exporting.formats.summary import Summary
from handforest.exporting.formats.table import Table
from handforest.exporting.formats.yolo import Yolo

_PICTURE = ("on_depth", "near", "far")
_OVERLAY = tuple(views.Style.model_fields)

FORMATS: dict[str, Format] = {
    "overlay": Overlay(
        "overlay.mp4",
        "The hands drawn on the picture, as H.264 with sound",
        _OVERLAY,
        draw=views.render,
        codec=H264,
        with_audio=True,
    ),
    "labels": Pictures(
        "labels",
        "Palette PNGs with each pixel's part",
        draw=lambda frame, result, style: result.parts,
        palette=PALETTE,
    ),
    "masks": Pictures(
        "masks", "Black-and-white PNGs", draw=lambda frame, result, style: views.black_and_white(result)
    ),
    "probability": Pictures(
        "probability",
        "Grey PNGs of the probability of hand",
        draw=lambda frame, result, style: result.probability_levels,
    ),
    "label-video": LabelVideoFormat("labels.mov", "All labels in one lossless video, for long footage"),
    "cutouts": Pictures("cutouts", "The hands alone, as PNGs with alpha", _PICTURE, draw=views.cutout),
    "cutout-video": Movie(
        "cutout.mov",
        "The hands alone, as ProRes 4444 with alpha",
        _PICTURE,
        draw=views.cutout,
        codec=PRORES_4444,
    ),
    "matte": Movie(
        "matte.mp4",
        "The soft matte, as a grey video",
        draw=lambda frame, result, style: result.alpha,
        codec=H264,
    ),
    "table": Table("hands.csv", "A CSV table of each hand's id, side, box and points"),
    "summary": Summary("timeline.png", "Time in view, appearances and path for each side, and a plot"),
    "coco": Coco("coco.json", "COCO annotations with run-length masks"),
    "yolo": Yolo("yolo", "A YOLO segmentation dataset, with its images", _PICTURE),
    "images": Pictures(
        "images",
        "The frames themselves, as upright PNGs",
        _PICTURE,
        draw=lambda frame, result, style: views.picture(frame, style),
    ),
}
