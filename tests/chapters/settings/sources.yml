pareto/model:
  - {replications: 1}
  - {replications: 3000, seed: 1}
pareto/coverage:
  - {sizes: [[5, 5], [50, 50]], replications: 200, direct_replications: 1}
  - {shapes: [[1, 1], [3, 0.2]], sizes: [[10, 10]], rates: [1], levels: [0.5, 0.95, 0.1], priors: [matching, [1.5, 0, 0.5]], replications: 1, direct_replications: 1}
pareto/coverage_map:
  - {shapes: [1], sizes: [2], probes: 1, replications: 1}
  - {shapes: [0.02, 300], sizes: [4, 40], probes: 2, replications: 2000}
pareto/small_samples:
  - {shapes: [40], sizes: [3], replications: 1, scipy_fits: 1}
  - {shapes: [0.1, 5], sizes: [200], replications: 1000, bootstrapped: 100, resamples: 19, scipy_fits: 2}
mutations/discrete:
  - {replications: 1}
  - {replications: 1500, seed: 1}
mutations/designs:
  - {replications: 1, depth: 1, positions: 100, mutations: 99, pair_mutations: 1, pair_losses: 0, pair_depth: 20}
  - {replications: 20, fraction: 0.2, depth: 500, pair_positions: 200, pair_fractions: [0.02, 0.01]}
mutations/variation:
  - {replications: 1, depths: [1000000000]}
  - {replications: 10, depths: [200000, 100000]}
mutations/models:
  - {replications: 1}
  - {replications: 3, seed: 1}
mutations/results:
  - {replications: 20, pairs: 1, noises: [1.5, 3], fraction: 0.2, depth: 500, pair_positions: 500}
  - {replications: 1, pairs: 2, noises: [0], depth: 1, positions: 100, mutations: 1, threshold: 0.01, pair_positions: 100, pair_depth: 20, pair_noises: [0, 0], least_change: 0.9}
mutations/conclusions:
  - {replications: 1}
  - {replications: 1000, seed: 1}
