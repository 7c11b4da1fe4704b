"""A place for Numba to keep compiled kernels when the installation and the home folder are read-only."""

import os
import stat
import sys
import tempfile
from pathlib import Path


def ensure_kernel_cache() -> None:
    """Numba tries those two by itself, and refuses to import a cached kernel if it can write to neither."""
    if os.environ.get("NUMBA_CACHE_DIR") or _can_write(Path(__file__).parent / "__pycache__"):
        return
    import platformdirs

    if _can_write(platformdirs.user_cache_path("numba", appauthor=False)):
        return
    os.environ["NUMBA_CACHE_DIR"] = str(_private_temporary_folder())  # worker processes inherit it
    if numba := sys.modules.get("numba"):
        numba.config.reload_config()


def _can_write(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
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
