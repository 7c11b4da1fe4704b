# The model `depth`, from synthetic scenes alone. To add your own labelled depth, list its folders in `sets`.
method: depth
scenes: 10000
check_scenes: 6000
sets: []
oversize: 0.35
finder:
  trees: 8
  patches: 1400000
  near_share: 0.3
  min_leaf: 18
  candidates: 30
  node_samples: 1000
  subspace: 6
  part_weight: 0.7
  levels: 16
forest:
  trees: 8
  patch_size: 8
  regions: 20000
  patches: 1200000
  min_leaf: 16
  candidates: 60
  node_samples: 1000
  subspace: 16
  levels: 16
defaults:
  stride: 4
  forearm: false
