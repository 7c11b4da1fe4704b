"""The first paper as written: one forest on the whole frame."""
