errorfn/maxwell: [{a: 0.01}, {a: 100}]
errorfn/rayleigh: [{b: 0.01}, {b: 100}]
errorfn/chi: [{k: 0.01}, {k: 100}]
errorfn/half_normal: [{h: 0.01}, {h: 100}]
errorfn/intervals:
  - {replications: 1, size: 1, omegas: [1000000], a: 0.01, k: 100}
  - {replications: 1000, size: 300, omegas: [0.01, 0.5], a: 50, b: 50, h: 50, seed: 1}
errorfn/simulation:
  - {replications: 1, sizes: [3], omegas: [0.5], level: 0.5}
  - {replications: 500, sizes: [5000, 1000], omegas: [0.01, 40, 3], a: 30, b: 0.05, k: 20, h: 0.2, seed: 1}
errorfn/extensions:
  - {replications: 1, size: 1}
  - {replications: 100, size: 200, seed: 1}
errorfn/in_practice: [{replications: 1}, {replications: 3000, seed: 1}]
