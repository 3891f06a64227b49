mutations/caller:
  - {repeats: 1, sigmas: [2.0]}
  - {repeats: 2, sigmas: [0.01], seed: 7}
mutations/in_practice:
  - {repeats: 1, depths: [50], fractions: [0.5]}
  - {repeats: 2, depths: [60, 1000000], fractions: [0.00001]}
