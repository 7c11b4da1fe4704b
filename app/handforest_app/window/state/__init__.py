"""What the window knows and does, with no Qt.

State changes only on the interface's thread. Other threads hand their results over through a `Post`.
"""
