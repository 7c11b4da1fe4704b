"""The hands of one frame, and the arrays that are painted from them."""
