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
  working_model:
    - id: regression-fit-is-matrix-t
      where: The working model
      claim: With normal errors and no curve, the working model gives least squares and the matrix-t intervals.
      verdict: confirmed
    - id: regression-spline-prior
      where: The working model
      claim: The spline basis gives a curve the prior of independent changes of slope at its knots.
      verdict: confirmed
    - id: regression-tail-optimum
      where: The working model
      claim: On the stack loss data, the fitted degrees of freedom maximise the likelihood of the residuals, once these are corrected for leverage.
      verdict: confirmed
    - id: regression-learns-noise
      where: The working model
      claim: From 4,000 rows the fit recovers a size of noise that varies elevenfold, in a shape that it was not given.
      verdict: confirmed
    - id: regression-noise-steps
      where: The working model
      claim: The noise's components, Bayes factors, coefficients and uncertainty are those that the text describes.
      verdict: confirmed
    - id: regression-sandwich
      where: The working model
      claim: The intervals are those of the leverage-corrected sandwich with Satterthwaite's degrees of freedom.
      verdict: confirmed
    - id: regression-sandwich-in-full
      where: The working model
      claim: With two responses, a curve and changing noise, the intervals are still those of the dense recipe.
      verdict: confirmed
    - id: regression-groups-are-gls
      where: The working model
      claim: With groups and normal errors, the fit is generalised least squares with a sandwich over whole groups.
      verdict: confirmed
    - id: regression-prediction-steps
      where: The working model
      claim: Prediction intervals and the predictive density are those that the text describes.
      verdict: confirmed
    - id: regression-fit-matches-gibbs
      where: The working model
      claim: The fast fit's slopes and intervals are close to those of the exact posterior, found by Gibbs sampling.
      verdict: confirmed
    - id: regression-gibbs-exact
      where: The working model
      claim: Under normal errors and no curve, the sampler's draws follow the closed-form posterior.
      verdict: confirmed
    - id: regression-curvature-factor
      where: The working model
      claim: The closed-form Bayes factor for a curve against a straight line equals the ratio of the two marginal likelihoods.
      verdict: confirmed
    - id: regression-evidence-bound
      where: The working model
      claim: Under heavy tails, the Bayes factor is the exact one for the weighted rows, less the straight model's gain in a lower bound on its evidence.
      verdict: confirmed
    - id: regression-fit-free-of-units
      where: The working model
      claim: The working model's Bayes factor and row weights do not depend on the units of any column.
      verdict: confirmed
    - id: regression-resists-outliers
      where: The working model
      claim: Moving one row in twenty far away, in the response or in a linear covariate, ruins a least-squares slope but not the working model's.
      verdict: confirmed
    - id: regression-simulated-laws
      where: The working model
      claim: The simulated rows have the stated surface, covariates and laws of noise.
      verdict: confirmed
  study:
    - id: regression-study-changing-noise
      where: The study
      claim: With 200 rows, a slope's 95% interval covers 92.5% to 97% whether the noise is constant, proportional to the covariate or unequal between groups. With proportional noise it has at most 0.7 of the width of least squares with HC3 errors.
      verdict: confirmed
    - id: regression-study-coverage
      where: The study
      claim: With 200 rows, the working model's 95% intervals for slopes cover 93% to 97% under normal, t₃ and contaminated errors.
      verdict: confirmed
    - id: regression-study-efficiency
      where: The study
      claim: Against the same fit with normal errors, slopes are at least 1.8 times as efficient under t₃ errors and 3.5 times under contamination, and lose under 5% when errors are normal.
      verdict: confirmed
    - id: regression-study-groups
      where: The study
      claim: With 20 groups, 95% intervals cover 92% to 98%, for terms within and between the groups.
      verdict: confirmed
    - id: regression-study-predictions
      where: The study
      claim: A 95% prediction interval misses 1% to 4% of new rows on each side, in each fifth of a term's range, for uneven and for skewed noise.
      verdict: confirmed
    - id: regression-study-false-curves
      where: The study
      claim: When the truth is straight, the Bayes factor for a curve exceeds 10 in under 1% of data sets, heavy tails and uneven noise included.
      verdict: confirmed
    - id: regression-study-linear-memory
      where: The study
      claim: The working model's memory grows in proportion to the number of rows.
      verdict: confirmed
  in_practice:
    - id: regression-crash-band
      where: In practice
      claim: In the motorcycle crash data, the prediction band is narrow before the impact and wide after it.
      verdict: confirmed
    - id: regression-chick-diets
      where: In practice
      claim: With the chicks as groups, a diet's effect and its interval agree with least squares and a jackknife over chicks.
      verdict: confirmed
    - id: regression-masked-outliers
      where: In practice
      claim: The fit finds the four masked outliers of the wood data.
      verdict: confirmed
    - id: regression-fuel-economy
      where: In practice
      claim: For car models that it has not seen, a curve in engine size with t errors gives a better predictive density of fuel economy than straight least squares.
      verdict: confirmed
    - id: regression-validation-by-hand
      where: In practice
      claim: A validation's gain and standard error, and the figures in the notes, can be computed again by hand.
      verdict: confirmed
