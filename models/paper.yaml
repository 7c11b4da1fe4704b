# The first paper's structured forest, on head-camera frames.
method: paper
sets: [colour/train/utg, colour/train/yale]
long_side: 320
window: 40
augment:
  exposure: 1.2
  tint: 1.02
forest:
  trees: 8
  patch_size: 16
  patches: 400000
  near_share: 0.7
  min_leaf: 64
  levels: 32
  negligible: 0.1
  part_weight: 0.3
defaults:
  stride: 8
  threshold: 0.4
