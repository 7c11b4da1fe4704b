"""Training the locator and the reader. The only user of PyTorch."""
