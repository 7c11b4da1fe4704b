# The model `depth`, from synthetic scenes alone. To add your own labelled depth, list its folders in `sets`.
method: depth
scenes: 24000
sets: []
oversize: 0.25
finder:
  trees: 6
  patches: 1200000
  near_share: 0.3
  min_leaf: 22
  candidates: 30
  node_samples: 1000
  subspace: 6
  part_weight: 0.7
  levels: 16
guide: {steps: 35000, batch: 64, learning_rate: 0.004, decay: 0.7}
forest:
  trees: 4
  patch_size: 8
  regions: 10000
  patches: 600000
  min_leaf: 24
  candidates: 100
  node_samples: 1000
  subspace: 24
  levels: 16
defaults:
  stride: 4
  forearm: false
