"""The model for depth: find each hand in the whole frame, normalise it, and label it."""
