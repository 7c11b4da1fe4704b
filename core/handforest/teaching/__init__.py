"""Adapt a model to a few labelled frames, in seconds, with no PyTorch and none of its training data."""
