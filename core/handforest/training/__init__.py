"""From a recipe and labelled frames to a model."""
