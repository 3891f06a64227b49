pareto/censoring:
  - {share: 0.01, shapes: [50, 100], replications: 2000, sweep: [0.0, 0.95]}
  - {share: 0.6, shapes: [0.1, 0.2], sizes: [10, 400], replications: 3, sweep: [0.95]}
pareto/any_tail:
  - {xis: [2, 5], ratio: 1, size: 5, probability: 0.5, replications: 8}
  - {xis: [-0.9], ratio: 1000000, size: 3000, probability: 0.999999, replications: 20}
