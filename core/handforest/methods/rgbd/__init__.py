"""Colour and depth together, from the parts of `hands` and of `depth`."""
