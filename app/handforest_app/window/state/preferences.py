"""What the window remembers from one run to the next."""

from typing import Any

import pydantic
from pydantic import Field

from handforest.labelling.folders import WINDOW_FILE
from handforest.support.files import atomic, user_folder
from handforest.views import Style
from handforest_app.window.state.events import Event

VERSION = 1
SPEEDS = (0.25, 0.5, 1.0, 2.0, 4.0)
BRUSH_RANGE = (1, 200)


class Remembered(pydantic.BaseModel):
    """Keys from a later release are kept as they are, and a wrong value costs only that key."""

    model_config = pydantic.ConfigDict(extra="allow", frozen=True, allow_inf_nan=False)

    version: int = VERSION
    models: dict[str, str] = {}  # the chosen model for each kind of source
    settings: dict[str, dict[str, Any]] = {}  # for each model, the settings that the user changed
    style: Style = Style()
    mirror: bool = False
    beside: bool = True  # colour and depth side by side, where a source has both
    loop: bool = True
    speed: float = Field(default=1.0, ge=SPEEDS[0], le=SPEEDS[-1])
    resolution: tuple[int, int] | None = None
    brush: int = Field(default=16, ge=BRUSH_RANGE[0], le=BRUSH_RANGE[1])  # wide, in the frame's pixels
    formats: tuple[str, ...] = ("overlay",)
    geometry: str = ""
    recent: tuple[str, ...] = ()  # files and folders only, since an address may hold a password
    export_folder: str = ""
    capture_folder: str = ""
    label_folders: dict[str, str] = {}  # from a source's default folder name to the one that the user chose

    @pydantic.field_validator("*", mode="wrap")
    @classmethod
    def _or_default(cls, value: Any, check: Any, info: pydantic.ValidationInfo) -> Any:
        try:
            return check(value)
        except pydantic.ValidationError:
            return cls.model_fields[str(info.field_name)].default


KEPT_ON_RESET = {"models", "geometry", "recent", "export_folder", "capture_folder", "label_folders"}


class Preferences:
    def __init__(self) -> None:
        self.changed: Event[[]] = Event()
        self.path = user_folder() / WINDOW_FILE
        try:
            self.now = Remembered.model_validate_json(self.path.read_text("utf-8-sig"))
        except (OSError, ValueError):
            self.now = Remembered()
        self._saved = self.now

    def set(self, **values: Any) -> None:
        self.now = self.now.model_copy(update=values)
        self.changed.emit()

    def set_style(self, **values: Any) -> None:
        self.set(style=self.now.style.model_copy(update=values))

    def change_speed(self, factor: float) -> None:
        self.set(speed=min(SPEEDS, key=lambda speed: abs(speed - factor * self.now.speed)))

    def change_brush(self, factor: float) -> None:
        width = round(self.now.brush * factor) + (1 if factor > 1 else -1)  # a thin one must change too
        self.set(brush=min(max(width, BRUSH_RANGE[0]), BRUSH_RANGE[1]))

    def reset(self) -> None:
        self.now = Remembered(**self.now.model_dump(include=KEPT_ON_RESET))
        self.changed.emit()

    def save(self) -> None:
        if self.now != self._saved:
            with atomic(self.path) as partial:
                partial.write_text(self.now.model_dump_json(indent=2), "utf-8")
            self._saved = self.now
