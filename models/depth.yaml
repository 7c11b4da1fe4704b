method: depth
scenes: 3000
finder: {trees: 4, patches: 250000, frames: 3000, candidates: 40, node_samples: 1500, subspace: 16}
forest: {trees: 4, patches: 200000, regions: 3000, candidates: 60, node_samples: 1500, subspace: 24}
defaults: {forearm: false}
