"""The theme, and the plain controls that widgets and dialogs are built from."""
