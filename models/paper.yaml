# The first paper's structured forest, on head-camera frames.
method: paper
sets: [colour/train/utg, colour/train/yale]
long_side: 320
window: 32
forest:
  trees: 8
  patch_size: 16
  patches: 200000
defaults:
  stride: 8
