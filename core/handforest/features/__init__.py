"""What the trees read: channels, and the probes into them."""
