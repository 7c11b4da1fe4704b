# The second paper's per-pixel forest, for benchmarks/depth.py. It has the shipped model's frames and finder:
#   handforest train benchmarks/depth_per_pixel.yaml --locator depth
method: depth
scenes: 10000
check_scenes: 6000
oversize: 0.35
region:
  size: 120
forest:
  trees: 4
  patch_size: 1
  max_depth: 25
  features: paper
  reach: 40
  regions: 20000
  patches: 1200000
  min_leaf: 8
  candidates: 200 # offsets at each node, each tried at up to 64 thresholds
  node_samples: 1000
  criterion: entropy
defaults:
  stride: 1
  forearm: false
