paper: This book
chapters:
  posterior:
  - id: regression-joint-jeffreys
    where: The other reading of the prior
    claim: The joint Jeffreys prior adds q degrees of freedom, and multiplies the evidence by Z to the power qk/2.
    verdict: confirmed
  - id: regression-interval-coverage
    where: The posteriors of θ and Σ
    claim: With several responses, the Bessel model's 95% intervals cover a little more than 95%, by the same
      amount under every law of Z.
    verdict: confirmed
  prediction:
  - id: regression-predictive-coverage
    where: Predicting new rows
    claim: The coverage of the matrix-t predictive interval is a Student probability, averaged over the ratio
      of the new Z to the old.
    verdict: confirmed
  simulation:
  - id: regression-exact-mse
    where: The simulation, rebuilt
    claim: The mean squared errors of the Bessel model's estimates of θ and Σ follow exactly from three moments
      of Z.
    verdict: confirmed
  conclusions:
  - id: regression-sigma-error-on-average
    where: What the conclusions come to
    claim: Raising λ lowers the expected squared error of the posterior mean of Σ, as we reconstructed it.
    verdict: confirmed
  - id: regression-sigma-inconsistent
    where: What the conclusions come to
    claim: As the data grow, the Bessel model's estimate of Σ tends to a random multiple of Σ.
    verdict: confirmed
