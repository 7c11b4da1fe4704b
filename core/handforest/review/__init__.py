"""Checking a source's results: its tracks, where they are doubtful, and the user's corrections."""
