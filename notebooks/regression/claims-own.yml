paper: This book
chapters:
  working_model:
    - id: regression-fit-is-matrix-t
      where: The working model
      claim: With normal errors and no curve, the working model gives least squares and the matrix-t intervals.
      verdict: confirmed
    - id: regression-fit-matches-gibbs
      where: The working model
      claim: The fast fit's slopes and intervals are close to those of the exact posterior, found by Gibbs sampling.
      verdict: confirmed
    - id: regression-curvature-factor
      where: The working model
      claim: The closed-form Bayes factor for a curve against a straight line equals the ratio of the two marginal likelihoods.
      verdict: confirmed
    - id: regression-fit-free-of-units
      where: The working model
      claim: The working model's Bayes factor and row weights do not depend on the units of any column.
      verdict: confirmed
    - id: regression-resists-outliers
      where: The working model
      claim: Moving one row in twenty far away, in the response or in a linear covariate, ruins a least-squares slope but not the working model's.
      verdict: confirmed
  study:
    - id: regression-study-coverage
      where: The study
      claim: With 200 rows, the working model's 95% intervals for slopes cover 93% to 97% under normal, t₃ and contaminated errors.
      verdict: confirmed
    - id: regression-study-efficiency
      where: The study
      claim: Against the same fit with normal errors, slopes are at least 1.8 times as efficient under t₃ errors and 3.5 times under contamination, and lose under 5% when errors are normal.
      verdict: confirmed
    - id: regression-study-false-curves
      where: The study
      claim: When the truth is straight, the Bayes factor for a curve exceeds 10 in under 1% of data sets, heavy tails included.
      verdict: confirmed
    - id: regression-study-linear-memory
      where: The study
      claim: The working model's memory grows in proportion to the number of rows.
      verdict: confirmed
  in_practice:
    - id: regression-fuel-economy
      where: In practice
      claim: For car models that it has not seen, a curve in engine size with t errors gives a better predictive density of fuel economy than straight least squares.
      verdict: confirmed
