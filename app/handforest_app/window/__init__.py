"""The desktop window. Each of these imports only from those after it:

`launch` starts it, `widgets` fill it, `commands` are its menu items and shortcuts, `dialogs` ask and tell,
`kit` is what all of them are built from, and `state` is what the window knows, with no Qt.
"""
