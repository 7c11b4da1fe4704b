# The default model: a locator finds each hand, and a structured forest zooms in on it.
method: hands
sets:
  - colour/train/utg
  - colour/train/yale
  - colour/train/egohands
  - colour/train/kitchen
  - colour/train/hagrid
  - colour/train/hagrid-darker
  - colour/train/hagrid-crops
  - colour/train/subhi
frames: 600
forest:
  trees: 4
  patch_size: 8
  shrink: 1
  patches: 300000
  min_leaf: 40
  candidates: 120
  part_weight: 0.5
  levels: 64
  negligible: 0.04
defaults:
  stride: 4
