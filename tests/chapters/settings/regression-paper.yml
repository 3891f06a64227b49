regression/introduction: [{replications: 1, rows: 5}, {replications: 2000, rows: 1000, seed: 1}]
regression/model: [{replications: 1}, {replications: 5000, seed: 1}]
regression/bandwidth: [{seed: 0}, {seed: 7}]
regression/posterior: [{replications: 1}, {replications: 5000, seed: 1}]
regression/prediction: [{replications: 1}, {replications: 2000, seed: 1}]
regression/simulation:
  - {replications: 1, rows: 10, responses: 1, linear_covariates: 1, smooth_covariates: 1, nus: [-3], lambdas: [0.000001], first_theta: [0]}
  - {replications: 300, rows: 400, responses: 5, linear_covariates: 4, smooth_covariates: 3, kernel: Epanechnikov, bandwidth: 2, correlation: -0.9, nus: [-20, 0, 40], variances: [100]}
regression/conclusions: [{replications: 1}, {replications: 500, seed: 1}]
