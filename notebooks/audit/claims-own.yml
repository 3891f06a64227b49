paper: This book
chapters:
  tutorial:
    - id: audit-binomial
      where: Auditing intervals
      claim: The audit's coverage and misses agree with the exact sums for the Wald, Wilson and Jeffreys intervals.
      verdict: confirmed
    - id: audit-stopping
      where: Stopping early
      claim: Though it stops early, an audit gives a wrong verdict less than once in a hundred, and it clears an exact method.
      verdict: confirmed
    - id: audit-worst-case
      where: The worst case
      claim: The coverage reported for a worst case is the true coverage at that setting, unbiased by the search.
      verdict: confirmed
    - id: audit-tallies
      where: The worst case
      claim: Running tallies give the mean and the standard error of the whole sample.
      verdict: confirmed
    - id: audit-search
      where: The worst case
      claim: The search spreads its settings as described, spends its budget, and counts hits that agree with the exact sums.
      verdict: confirmed
    - id: audit-planted-faults
      where: Auditing posteriors
      claim: Ranks name a bias or a wrong width that is planted in a conjugate posterior, and measure it.
      verdict: confirmed
    - id: audit-band
      where: Auditing posteriors
      claim: Uniform ranks leave their simultaneous band as rarely as it states.
      verdict: confirmed
  trial:
    - id: audit-trial-no-departure
      where: The trial
      claim: With no departure from its assumptions, none of our methods is wrong more often than chance can explain.
      verdict: confirmed
    - id: audit-trial-bounds
      where: The trial
      claim: The bounds by which each cell is judged are Wilson's, for its standard error.
      verdict: confirmed
    - id: audit-trial-truths
      where: The trial
      claim: The trial's simulated data have the truths that they are scored against, and the peers that we wrote ourselves agree with SciPy.
      verdict: confirmed
