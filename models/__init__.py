"""The shipped models and their recipes."""
