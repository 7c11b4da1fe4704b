"""Write trials as a CSV table and as plots."""

import csv
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from handforest.data.labels import PARTS, Part
from handforest.errors import HandforestError
from handforest.evaluation.scores import part_f_scores, precision_recall
from handforest.evaluation.sweep import Trial
from handforest.support.files import atomic
from handforest.support.spreadsheets import as_text

_NAMES = [part.name.lower() for part in (Part.BACKGROUND, *PARTS)]
_MOST_MATRICES = 12
# Columns that appear when a set can give them.
_OF_HANDS = {
    "hand F": "hand_f",
    "sides": "side_accuracy",
    "fingertips": "fingertips",
    "gap fill %": "gap_fill",
}
_OF_HANDS |= {"false hands %": "false_hands"}


def table(trials: Sequence[Trial], parts: bool = False) -> tuple[list[str], list[list[Any]]]:
    """Headings, and a row for each trial. With `parts`, each part's own F-score too."""
    headings = ["set", *trials[0].values, "frames", "F", "boundary F", "part accuracy", "false area %", "ms"]
    given = [
        name for name in _OF_HANDS.values() if any(getattr(each.scores, name) is not None for each in trials)
    ]
    of_hands, rows = {heading: name for heading, name in _OF_HANDS.items() if name in given}, []
    for trial in trials:
        scores = trial.scores
        swept = [value if type(value) in (int, float) else _words(value) for value in trial.values.values()]
        figures = scores.f, scores.boundary_f, scores.part_accuracy, scores.false_area, scores.milliseconds
        of_parts = part_f_scores(scores.confusion) if parts else []
        rows.append([scores.name, *swept, len(scores.frames), *figures, *of_parts])
        rows[-1] += [getattr(scores, name) for name in of_hands.values()]
    return headings + [f"F {name}" for name in _NAMES[1:]] * parts + list(of_hands), rows


def require_plots() -> None:
    try:
        import matplotlib  # noqa: F401
    except ModuleNotFoundError:
        raise HandforestError(
            "a report needs Matplotlib: install the extra with pip install '.[plots]'"
        ) from None


def write_report(folder: Path, trials: Sequence[Trial]) -> None:
    """Write scores.csv, f-against-time.png, precision-recall.png and confusion.png."""
    headings, rows = table(trials, parts=True)
    with (
        atomic(folder / "scores.csv") as partial,
        partial.open("w", encoding="utf-8-sig", newline="") as file,
    ):
        csv.writer(file).writerows([[_cell(value) for value in row] for row in [headings, *rows]])
    require_plots()
    with _figure(folder / "f-against-time.png") as figure:
        _plot_times(figure.subplots(), trials)
    with _figure(folder / "precision-recall.png") as figure:
        _plot_curves(figure.subplots(), trials)
    shown = trials[:_MOST_MATRICES]
    n_columns = min(3, len(shown))
    n_rows = -(-len(shown) // n_columns)
    with _figure(folder / "confusion.png", (4.2 * n_columns, 4 * n_rows)) as figure:
        for index, trial in enumerate(shown, 1):
            _plot_confusion(figure.add_subplot(n_rows, n_columns, index), trial)


def _words(value: Any) -> str:
    return "+".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def _label(trial: Trial) -> str:
    return ", ".join(f"{key} {_words(value)}" for key, value in trial.values.items())


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return as_text(value)
    return round(value, 3) if isinstance(value, float) else value


@contextmanager
def _figure(path: Path, inches: tuple[float, float] = (8, 5.5)) -> Iterator[Any]:
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context({"text.parse_math": False}), atomic(path) as partial:
        figure = Figure(inches, layout="constrained")
        yield figure
        figure.savefig(partial, format="png", dpi=110)


def _plot_times(axes: Any, trials: Sequence[Trial]) -> None:
    for name in dict.fromkeys(trial.scores.name for trial in trials):
        own = [trial for trial in trials if trial.scores.name == name and trial.scores.f is not None]
        points = [(trial.scores.milliseconds, trial.scores.f) for trial in own]
        axes.plot([ms for ms, _ in points], [f for _, f in points], "o", label=f" {name}")
        for trial, point in zip(own, points, strict=True):
            axes.annotate(_label(trial), point, (4, 4), textcoords="offset points", fontsize=7)
    axes.set(xlabel="Milliseconds a frame", ylabel="F")
    axes.legend()


def _plot_curves(axes: Any, trials: Sequence[Trial]) -> None:
    for trial in trials:
        precision, recall = precision_recall(np.sum([frame.levels for frame in trial.scores.frames], axis=0))
        axes.plot(recall, precision, label=f" {trial.scores.name} {_label(trial)}")
    axes.set(xlabel="Recall", ylabel="Precision", xlim=(0, 100), ylim=(0, 101))
    axes.legend(fontsize=7, loc="lower left")


def _plot_confusion(axes: Any, trial: Trial) -> None:
    counts = trial.scores.confusion[: Part.HAND]
    shares = 100 * counts[:, : Part.HAND] / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=100)
    for (row, column), share in np.ndenumerate(shares):
        axes.text(
            column, row, f"{share:.0f}", ha="center", va="center", color="white" if share > 50 else "black"
        )
    axes.set_xticks(range(len(_NAMES)), _NAMES, rotation=30)
    axes.set_yticks(range(len(_NAMES)), _NAMES)
    axes.set(xlabel="Predicted, % of the row", ylabel="True")
    axes.set_title(f"{trial.scores.name} {_label(trial)}", fontsize=9)
