"""Training the two depth forests and their check."""
