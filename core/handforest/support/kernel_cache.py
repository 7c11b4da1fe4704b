"""A place for Numba to keep compiled kernels when the installation is read-only."""

import os
import stat
import sys
import tempfile
from pathlib import Path


def ensure_kernel_cache() -> None:
    """Left to itself, Numba would probe the installation with `tempfile`, and fail with a read-only home."""
    if os.environ.get("NUMBA_CACHE_DIR") or _can_write(Path(__file__).parent / "__pycache__"):
        return
    import platformdirs

    folder = platformdirs.user_cache_path("numba", appauthor=False)
    folder = folder if _can_write(folder) else _private_temporary_folder()
    os.environ["NUMBA_CACHE_DIR"] = str(folder)  # worker processes inherit it
    if numba := sys.modules.get("numba"):
        numba.config.reload_config()


def _can_write(folder: Path) -> bool:
    """On Windows, `tempfile` takes a refusal for a name that is in use, and tries two billion others."""
    probe = folder / f".{os.urandom(8).hex()}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        probe.touch(exist_ok=False)
        probe.unlink()
    except OSError:
        return False
    return True


def _private_temporary_folder() -> Path:
    """The same folder from run to run, unless someone else could have put files there: they would be run."""
    if hasattr(os, "getuid"):
        folder = Path(tempfile.gettempdir(), f"handforest-kernels-{os.getuid()}")
        if not os.path.lexists(folder):
            folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.lstat()
        if stat.S_ISDIR(status.st_mode) and status.st_uid == os.getuid() and not status.st_mode & 0o077:
            return folder
    return Path(tempfile.mkdtemp(prefix="handforest-kernels-"))
