"""Correcting a model's prediction on a frame, and keeping the labels as a dataset."""
