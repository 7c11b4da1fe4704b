"""Training the locator, from frames to an ONNX file."""

import hashlib
import math
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor, nn

from handforest.methods.hands.training.locator.bank import RGB, Bank, load_bank
from handforest.methods.hands.training.locator.camera import photograph
from handforest.methods.hands.training.locator.crops import Cropper, TightCropper
from handforest.methods.hands.training.locator.export import to_onnx
from handforest.methods.hands.training.locator.loop import Run, mixed_precision
from handforest.methods.hands.training.locator.losses import Imitation, task_loss
from handforest.methods.hands.training.locator.mixing import mixed_crops
from handforest.methods.hands.training.locator.network import Locator
from handforest.methods.hands.training.locator.recipe import LocatorRecipe, StudentStage, Widths
from handforest.methods.hands.training.locator.teacher import Teacher, fill_labels
from handforest.methods.hands.training.locator.thinning import choose_channels, cut_channels, fade_channels
from handforest.support.progress import Progress, silent

IMITATED = 1 / 3  # the share of a batch that the teacher sees: a crop costs it more than it does the student
TIGHT_WEIGHT = 0.6  # of the tight crops' loss, against that of the others


def train_locator(
    recipe: LocatorRecipe, data: Path, checkpoints: Path, seed: int, progress: Progress = silent
) -> bytes:
    """Train on CUDA if there is one. Called again with the same arguments, it goes on where it stopped."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    bank = load_bank(recipe, data, seed, device, progress)
    folder = checkpoints / f"locator-{_fingerprint(recipe, bank, seed)}"
    training = Training(recipe, bank, Run(folder, seed, recipe.checkpoint_every, progress))
    teacher = training.train_teacher()
    fill_labels(bank, teacher, recipe.area, progress)
    student = training.thin(teacher)
    training.train_student(student, teacher)
    return to_onnx(student.locator)


def _fingerprint(recipe: LocatorRecipe, bank: Bank, seed: int) -> str:
    """Names the checkpoints, so that a changed recipe or dataset never resumes from stale ones."""
    sums = [frame.sum((1, 2)).tolist() for frame in bank.layers]
    return hashlib.sha256(f"{recipe.model_dump_json()} {seed} {sums}".encode()).hexdigest()[:12]


class Student(nn.Module):
    def __init__(self, recipe: LocatorRecipe, widths: Widths, teacher: Teacher) -> None:
        super().__init__()
        self.locator = Locator(widths, recipe.n_features)
        self.imitation = Imitation(widths, recipe.n_features, teacher.n_channels)


class Training:
    """The three stages, in order."""

    def __init__(self, recipe: LocatorRecipe, bank: Bank, run: Run) -> None:
        self.recipe, self.bank, self.run = recipe, bank, run
        self.device = bank.layers.device

    def train_teacher(self) -> Teacher:
        recipe = self.recipe
        torch.manual_seed(self.run.seed)
        teacher = Teacher(recipe.teacher_backbone, recipe.pretrained, recipe.crop)
        self._place(teacher)
        cropper = Cropper(self.bank, recipe.crop, recipe.area)

        def loss() -> Tensor:
            rgb, layers = self._batch(cropper, recipe.teacher.batch)
            with mixed_precision(self.device):
                logits = teacher(rgb)
            return task_loss(logits, layers)

        self.run.fit("teacher", recipe.teacher, teacher, loss, teacher.rates())
        return teacher

    def thin(self, teacher: Teacher) -> Student:
        recipe = self.recipe
        torch.manual_seed(self.run.seed)
        wide, narrow = Student(recipe, Widths(), teacher), Student(recipe, recipe.widths, teacher)
        if recipe.pretrained:
            wide.locator.load_imagenet()
        self._place(wide, narrow)
        crops = Cropper(self.bank, recipe.crop, recipe.area).any(recipe.thinning.batch)
        kept = choose_channels(wide.locator, narrow.locator, crops[:, RGB])
        done = torch.zeros((), device=self.device)
        fade_channels(wide.locator, kept, done)
        loss = self._student_loss(wide, teacher, recipe.thinning)
        self.run.fit("thinning", recipe.thinning, wide, loss, done=done)
        cut_channels(wide.locator, narrow.locator, kept)
        return narrow

    def train_student(self, student: Student, teacher: Teacher) -> None:
        stage = self.recipe.student
        self.run.fit("student", stage, student, self._student_loss(student, teacher, stage))

    def _student_loss(self, student: Student, teacher: Teacher, stage: StudentStage) -> Callable[[], Tensor]:
        recipe = self.recipe
        cropper = Cropper(self.bank, recipe.crop, recipe.area)
        tight_cropper = TightCropper(self.bank, recipe.tight_crop, recipe.area)

        def tight_loss() -> Tensor:
            rgb, layers = self._batch(tight_cropper, stage.tight_batch)
            with mixed_precision(self.device):
                output = student.locator(rgb)
            return task_loss(output.logits, layers)

        def loss() -> Tensor:
            tight = TIGHT_WEIGHT * tight_loss() if stage.tight_batch else 0.0
            rgb, layers = self._batch(cropper, stage.batch)
            with mixed_precision(self.device):
                with torch.no_grad():
                    tokens = Imitation.targets(teacher.tokens(rgb[: math.ceil(len(rgb) * IMITATED)])[-1])
                output = student.locator(rgb)
                imitation = student.imitation(output, tokens, rgb)
            return task_loss(output.logits, layers) + recipe.distillation * imitation + tight

        return loss

    @torch.no_grad()
    def _batch(self, cropper: Cropper, n: int) -> tuple[Tensor, Tensor]:
        layers = mixed_crops(cropper, n, self.recipe.mixing)
        return photograph(layers[:, RGB]).contiguous(memory_format=torch.channels_last), layers

    def _place(self, *modules: nn.Module) -> None:
        for module in modules:
            module.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
