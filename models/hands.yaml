# The default model: two networks find each hand, its side and its points, and a structured forest draws it.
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
  - colour/train/open-hands
  - colour/train/pinch
  - colour/train/gloves
frames: 900
variety: 4
forest:
  trees: 4
  patch_size: 8
  shrink: 1
  patches: 600000
  min_leaf: 64
  candidates: 150
  part_weight: 0.35
  levels: 64
  negligible: 0.04
defaults:
  stride: 5
