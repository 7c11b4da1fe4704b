# The default model: two networks find each hand, its side and its points, and a structured forest draws it.
method: hands
sets:  # for the forest: those with exact outlines. Near hands are named more than once
  - colour/train/utg
  - colour/train/yale
  - colour/train/kitchen
  - colour/train/hagrid
  - colour/train/hagrid-darker
  - colour/train/hagrid-crops
  - colour/train/subhi
  - colour/train/gloves
  - colour/train/pinch
  - colour/train/pinch
  - colour/train/open-hands
  - colour/train/open-hands
  - colour/train/open-hands
  - colour/train/open-hands
frames: 900
variety: 3
reach: 6
balance: [1.2, 11, 2, 1, 1.1, 0.6]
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
  stride: 6
zoom: {search_area: 292864, closer_area: 36000}
networks:
  start: hands
  sets:
    colour/train/hagrid: 10
    colour/train/hagrid-more: 10
    colour/train/hagrid-darker: 2
    colour/train/hagrid-crops: 3
    colour/train/subhi: 1
    colour/train/egohands: 15
    colour/train/utg: 7
    colour/train/yale: 7
    colour/train/kitchen: 3.5
    colour/train/open-hands: 2.5
    colour/train/pinch: 1.5
    colour/train/gloves: 2.5
    colour/train/work: 3.5
    colour/train/faces: 3
    colour/train/things: 9
  cutouts:
    colour/train/on-white: 5
  panoramas: {folder: colour/panoramas, count: 600, weight: 3}
  textures: {count: 500, weight: 2}
  rendered: {count: 4000, weight: 8}
  locator: {steps: 23000, learning_rate: 0.001, decay: 0.85}
  reader: {steps: 8200, batch: 24, learning_rate: 0.0004, decay: 0.7}
