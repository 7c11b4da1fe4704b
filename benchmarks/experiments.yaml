# A lighter relative of models/paper.yaml, for the sweeps in experiments.sh.
method: paper
sets: [colour/train/utg, colour/train/yale]
window: 36
white_balance: 0.3
frames: 400
augment: {exposure: 1.25, saturation: 1.2, tint: 1.03}
forest: {trees: 4, patches: 150000, near_share: 0.7, min_leaf: 24, candidates: 50, part_weight: 0.2}
defaults: {threshold: 0.42}
