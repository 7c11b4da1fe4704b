import subprocess
import sys


def test_it_can_be_imported_while_another_thread_imports_numba():
    script = """
import sys, time
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

with ThreadPoolExecutor() as pool:
    other = pool.submit(import_module, "numba")
    while "numba" not in sys.modules:
        time.sleep(0)
    import handforest_app.window.state.compiling
    other.result()
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=120)
