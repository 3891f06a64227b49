audit/tutorial:
  - {level: 0.5, sizes: [1], chances: [0.999], searched_size: 1, fits: 20}
  - {level: 0.999, sizes: [5000], chances: [0.4], searched_size: 3000, fits: 100, seed: 2}
audit/trial:
  - {data_sets: 10}
  - {data_sets: 25, seed: 2}
