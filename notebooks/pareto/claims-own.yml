paper: This book
chapters:
  small_samples:
    - id: pareto-own-scipy-estimate
      where: Small samples
      claim: The maximum-likelihood estimate that our comparison uses is the one that scipy.stats.lomax.fit finds.
      verdict: confirmed
    - id: pareto-own-no-estimate
      where: Small samples
      claim: A small Lomax sample often has no maximum-likelihood estimate, and SciPy then returns huge numbers in its place.
      verdict: confirmed
    - id: pareto-own-small-samples
      where: Small samples
      claim: In small heavy-tailed samples, bounds from the matching prior are closer to their stated level than Wald or percentile-bootstrap bounds.
      verdict: confirmed
  censoring:
    - id: pareto-own-censored-information
      where: Censoring
      claim: Under right censoring the library's information on the rate, and its slope for the matching prior, follow from the censored likelihood.
      verdict: confirmed
    - id: pareto-own-censored-drift
      where: Censoring
      claim: The paper's matching prior stops matching under censoring, and its lower bound for the rate fails too often.
      verdict: confirmed
    - id: pareto-own-censored-matching
      where: Censoring
      claim: With two groups of 30, shapes 0.5 and 1 and 20% censored, the adjusted prior's 5% and 95% bounds are each within 1.5 points of their level.
      verdict: confirmed
  in_practice:
    - id: pareto-own-danish-posterior
      where: In practice
      claim: The posterior quantiles of the scale of Danish fire losses agree with direct integration over all three parameters.
      verdict: confirmed
    - id: pareto-own-danish-fit
      where: In practice
      claim: Danish fire losses above five million kroner are heavy-tailed, and the checks do not reject the Lomax form.
      verdict: confirmed
    - id: pareto-own-danish-scale
      where: In practice
      claim: A common scale for Danish building and contents losses is rejected at the 5% level, but not at the 1% level.
      verdict: confirmed
