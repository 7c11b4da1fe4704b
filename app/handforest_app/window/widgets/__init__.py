"""One widget a file. Each sets the state and follows its events."""
