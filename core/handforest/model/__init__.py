"""Models, their files and the places where they are kept."""
