mutations/microarrays: [{replications: 1, seed: 1}, {replications: 30, seed: 2}]
mutations/safe_fdr:
  - {replications: 1, noise_replications: 1, splits: 1, size: 200, sizes: [200], thresholds: [0.9], seed: 1}
  - {replications: 2, noise_replications: 3, splits: 5, size: 10000, sizes: [500], thresholds: [0.0001], seed: 2}
