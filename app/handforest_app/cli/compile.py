"""`handforest compile`."""

from handforest_app.cli.progress import progress_bars


def command() -> None:
    """Compile the kernels now, so that no model waits for that when it is first used."""
    from handforest.compiling import compile_kernels

    with progress_bars() as progress:
        compile_kernels(progress)
