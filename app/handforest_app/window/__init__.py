"""The desktop window. Each of these imports only from those after it:

`launch` starts it, `widgets` fill it, `commands` are its menu items and shortcuts, `dialogs` ask and tell,
`kit` is what all of them are built from, and `state` is what the window knows, with no Qt.
"""

import sys

if sys.platform == "win32":
    # PyQt5 brings an old msvcp140.dll, on which ONNX Runtime crashes. The copy that loads first serves both.
    from handforest.nets.runtime import import_onnx_runtime

    import_onnx_runtime()
