regression/working_model:
  - {replications: 2, rows: 30, outliers: [33], outlier_size: 0.1, seed: 1}
  - {replications: 100, rows: 1500, outliers: [1], outlier_size: 1000}
regression/study:
  - {replications: 1, rows: 20, noises: [cauchy], errors: nig}
  - {replications: 2, rows: 1200, noises: [nig, normal], seed: 1}
