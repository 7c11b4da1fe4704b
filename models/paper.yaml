# The first paper's structured forest, on head-camera frames.
method: paper
sets: [colour/train/utg, colour/train/yale]
long_side: 320
window: 36
white_balance: 0.3
frames: 800
augment: {exposure: 1.25, saturation: 1.2, tint: 1.03}
forest:
  trees: 20
  patch_size: 16
  patches: 400000
  near_share: 0.7
  min_leaf: 40
  candidates: 50
  node_samples: 300
  subspace: 20
  part_weight: 0.2
  levels: 32
  negligible: 0.1
defaults:
  stride: 12
  threshold: 0.42
