# The model `rgbd`, put together from two others. Make it again whenever either changes.
method: rgbd
colour: hands
depth: depth
defaults:
  stride: 6
