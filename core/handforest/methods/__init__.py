"""A folder for each method, with its training and teaching. Only `model/registry.py` names them."""
