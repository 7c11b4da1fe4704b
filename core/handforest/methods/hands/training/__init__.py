"""Training the networks, and the forest that reads them."""
