"""The errors that a user can put right. Each message is one line that names the cause."""


class HandforestError(Exception):
    """Something that the user can put right."""


class InputError(HandforestError, ValueError):
    """An array, setting, recipe or dataset is not what was expected."""


class ModelError(HandforestError):
    """A model is missing, damaged, too new or of the wrong kind."""


class SourceError(HandforestError):
    """A camera, file, folder or stream cannot be read."""


class Cancelled(HandforestError):
    """Raised by a progress callback to stop the work that called it."""


def describe(error: BaseException) -> str:
    """An error's message. Python's own would double each backslash of a Windows path."""
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error)
