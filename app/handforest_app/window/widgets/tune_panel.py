"""The model and its live settings."""

import time

from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QCheckBox, QWidget

from handforest.data.frames import in_words
from handforest.data.settings import K_RANGE
from handforest_app.window.commands.command import Commands
from handforest_app.window.dialogs.common import ask_file
from handforest_app.window.kit.basics import (
    ComboBox,
    RemarkedComboBox,
    check_box,
    column,
    panel,
    push_button,
    row,
    text,
    yielding,
)
from handforest_app.window.kit.slider import NamedSlider, buddy
from handforest_app.window.state.session import Session
from handforest_app.window.widgets.panes import READABLE

PYRAMIDS = ("1", "0.7", "1.4", "2", "0.7, 1", "1, 1.4", "0.7, 1, 1.4", "0.5, 1, 2")
DEPTH_STEP = 0.05  # metres
FARTHEST = 5.0
PAPER = "suits only scenes like its training"


class TunePanel(QWidget):
    def __init__(self, session: Session, commands: Commands) -> None:
        super().__init__()
        self._session = session
        self._listed: object = None
        self._scales: tuple[float, ...] = ()
        change = session.tuning.set
        self.model = RemarkedComboBox()
        self.model.activated.connect(self._choose_model)
        self.scales = ComboBox()
        self.scales.setEditable(True)
        self.scales.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.scales.setCompleter(None)
        self.scales.setInsertPolicy(ComboBox.NoInsert)
        self.scales.addItems(PYRAMIDS)
        self.scales.activated.connect(self._choose_scales)
        self.scales.lineEdit().editingFinished.connect(self._choose_scales)

        tip = "Pixels between patches. Smaller is smoother and slower"
        self.stride = NamedSlider("&Stride", tip, 1, "{:g} px", lambda value: change(stride=int(value)))
        tip = "How much more a sure tree counts than an unsure one"
        self.k = NamedSlider("Tree weighting &k", tip, 0.5, "{:g}", lambda value: change(k=value))
        tip = "A pixel is hand above this probability"
        self.threshold = NamedSlider("&Threshold", tip, 0.01, "{:.2f}", lambda value: change(threshold=value))
        tip = "Nothing nearer than this counts"
        self.near = NamedSlider(
            "&Near", tip, DEPTH_STEP, "{:.2f} m", lambda value: self._set_range(near=value)
        )
        tip = "Nothing farther than this counts"
        self.far = NamedSlider("Fa&r", tip, DEPTH_STEP, "{:.2f} m", lambda value: self._set_range(far=value))
        tip = "How strongly the overlay covers the picture"
        self.opacity = NamedSlider(
            "&Opacity", tip, 0.01, "{:.0%}", lambda value: session.preferences.set_style(opacity=value)
        )
        self.forearm = QCheckBox("Include the fore&arm")
        self.forearm.setToolTip("Whether the mask goes on past the wrist  (Alt+A)")
        self.forearm.clicked.connect(lambda on: change(forearm=on))
        self.forearm.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.mirrored = QCheckBox("Recorded in a m&irror")
        self.mirrored.setToolTip(
            "Swap left and right, for footage that was flipped when it was filmed  (Alt+I)"
        )
        self.mirrored.clicked.connect(lambda on: change(mirrored=on))
        self.mirrored.setFocusPolicy(Qt.FocusPolicy.TabFocus)

        tip = "The sizes at which the forest looks, as factors. More are steadier and slower"
        scales = column(buddy("S&cales", self.scales, tip), self.scales, spacing=3)
        self._settings = QWidget()
        self._settings.setLayout(
            column(
                self.stride,
                scales,
                self.k,
                self.threshold,
                self.near,
                self.far,
                self.forearm,
                self.mirrored,
                spacing=8,
            )
        )
        self._on_depth = check_box(commands["on depth"])
        self._on_depth_command = commands["on depth"]
        self._behind = [push_button(commands[name]) for name in ("scenery", "backdrop")]
        self.about = text(PAPER.capitalize(), "muted", wrap=True)
        self.time = yielding(text(role="muted"))
        self.time.setToolTip(
            "The model's work on a frame, summed over the cores, as a mean over recent frames"
        )
        self._timed = 0.0
        self._compared = check_box(commands["difference"])
        heading = row(buddy("&Model", self.model, "The model that labels the hands"), self.time)
        heading.setStretch(1, 1)
        self.time.setAlignment(Qt.AlignmentFlag.AlignRight)
        model = column(heading, self.model, self.about, self._compared, spacing=3)
        picture = (
            text("Picture", "heading"),
            self.opacity,
            self._on_depth,
            check_box(commands["mirror"]),
            *self._behind,
        )
        self.setLayout(panel(model, self._settings, *picture, None, push_button(commands["reset"])))
        session.changed.connect(self._refresh)
        session.screen.changed.connect(self._show_time)

    def _show_time(self) -> None:
        picture, now = self._session.screen.picture, time.monotonic()
        if picture and (now - self._timed > READABLE or not self._session.player.playing):
            self._timed, seconds = now, picture.panes[-1].seconds
            self.time.setText(f"{1000 * seconds:.1f} ms a frame" if seconds else "")

    def _refresh(self) -> None:
        choice = self._session.tuning.current
        self._list_models()
        self.opacity.follow(self._session.preferences.now.style.opacity, 0, 1)
        self._on_depth.setVisible(self._on_depth_command.isEnabled())
        for button in self._behind:
            button.setVisible(self._session.preferences.now.style.view == "cutout")
        self._settings.setEnabled(choice is not None)
        for slider in (self.near, self.far):
            slider.setVisible(choice is not None and "depth" in choice.segmenter.model.needs)
        self._compared.setVisible(self._session.tuning.pinned is not None)
        self.about.setVisible(choice is not None and choice.name == "paper")
        if choice is None:
            return
        model, settings = choice.segmenter.model, choice.segmenter.settings
        self.stride.follow(settings.stride, 1, model.patch_size)
        self.k.follow(settings.k, *K_RANGE)
        self.threshold.follow(settings.threshold, 0, 1)
        self.near.follow(settings.near, 0, max(FARTHEST, settings.far) - DEPTH_STEP)
        self.far.follow(settings.far, DEPTH_STEP, max(FARTHEST, settings.far))
        self.forearm.setChecked(settings.forearm)
        self.mirrored.setChecked(settings.mirrored)
        self.forearm.setEnabled(model.has_parts)
        if settings.scales != self._scales:  # otherwise leave what is being typed
            self._scales = settings.scales
            self.scales.setCurrentText(", ".join(f"{scale:g}" for scale in settings.scales))

    def _list_models(self) -> None:
        tuning = self._session.tuning
        names = {
            entry.name: entry.name if entry.shipped else f"{entry.name}  (your {in_words(entry.needs)} model)"
            for entry in tuning.entries
        }
        names |= {"paper": f"paper: {PAPER}"} if "paper" in names else {}
        if choice := tuning.current:
            names.setdefault(choice.name, "just taught" if choice.trial else choice.segmenter.model.name)
        if names != self._listed:
            self._listed = names
            self.model.clear()
            for name, label in names.items():
                self.model.addItem(label, name)
            self.model.addItem("From a file…")
            self.model.view().setMinimumWidth(self.model.view().sizeHintForColumn(0))
        self.model.setEnabled(bool(tuning.entries) and not self._session.teacher.trial)
        if "model" not in self._session.jobs.running:
            self.model.setCurrentIndex(self.model.findData(choice.name) if choice else -1)

    def _choose_model(self, index: int) -> None:
        from handforest.model.store import SUFFIX

        if name := self.model.itemData(index) or ask_file(self, "Open a model", "", "Models", {SUFFIX}):
            self._session.tuning.choose(str(name))
        self._refresh()

    def _choose_scales(self) -> None:
        typed, before, self._scales = self.scales.currentText(), self._scales, ()
        try:
            scales = tuple(float(scale) for scale in typed.replace(",", " ").split())
        except ValueError:
            self._session.notices.show("model", f"Scales are numbers such as 0.7, 1, not “{typed}”", "error")
        else:
            if scales != before:
                self._session.tuning.set(scales=scales)
        self._refresh()

    def _set_range(self, near: float | None = None, far: float | None = None) -> None:
        """The end that is moved pushes the other ahead of it."""
        if choice := self._session.tuning.current:
            settings = choice.segmenter.settings
            if near is not None:
                self._session.tuning.set(near=near, far=max(settings.far, round(near + DEPTH_STEP, 6)))
            elif far is not None:
                self._session.tuning.set(near=min(settings.near, round(far - DEPTH_STEP, 6)), far=far)
