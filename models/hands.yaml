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
locator:
  area: 61440
  sets:
    colour/train/hagrid: 26
    colour/train/hagrid-darker: 4
    colour/train/hagrid-crops: 8
    colour/train/subhi: 2
    colour/train/egohands: 13
    colour/train/utg: 10
    colour/train/yale: 10
    colour/train/kitchen: 3
    colour/train/faces: 6
  videos:
    patterns: [video/measurement-*, video/order-*, video/preparation-*, video/technique1-*]
    every: 5
    weight: 8
  panoramas: {folder: colour/panoramas, count: 600, weight: 6}
  textures: {count: 600, weight: 4}
  widths: {stride2: 16, stride4: 24, inner8: 48, stride8: 48, inner16: 128, stride16: 64, inner32: 256, stride32: 96}
  stored_size: 416
  teacher: {steps: 1400, learning_rate: 0.0015}
  thinning: {steps: 1600, learning_rate: 0.0015}
  student: {steps: 24000, batch: 96, tight_batch: 80, learning_rate: 0.002, settling: 0.3}
