"""Training the locator. Every module here but `recipe` needs the `locator` extra."""
