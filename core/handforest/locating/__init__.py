"""How each kind of model finds the regions that its forest labels."""
