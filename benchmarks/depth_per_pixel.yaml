# The second paper's per-pixel forest, for benchmarks/depth.py. It has the shipped model's finder and guide:
#   handforest train benchmarks/depth_per_pixel.yaml --locator depth
method: depth
scenes: 6000
oversize: 0.25
forest:
  trees: 4
  patch_size: 1
  max_depth: 25
  features: paper
  reach: 21 # the paper's 40 pixels of 120, in a square of 64
  regions: 10000
  patches: 1200000
  min_leaf: 8
  candidates: 200 # offsets at each node, each tried at up to 64 thresholds
  node_samples: 1000
  criterion: entropy
defaults:
  stride: 1
  forearm: false
