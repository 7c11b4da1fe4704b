"""The default method: a network finds each hand, and the forest draws it."""
