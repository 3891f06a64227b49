paper: This book
chapters:
  model:
    - id: pareto-sampler
      where: Drawing samples
      claim: The library's sampler, which draws ln(1 + λx) as an exponential variate, gives the Lomax law.
      verdict: confirmed
    - id: pareto-equivariance
      where: Units
      claim: A change of unit rescales the posterior of λ and changes nothing else, so coverage cannot depend on λ.
      verdict: confirmed
  reference_priors:
    - id: pareto-other-compact-sets
      where: Reference priors
      claim: On compact sets that follow the likelihood's ridge, the two-group reference prior gains a factor λ^(1/16).
      verdict: confirmed
  coverage:
    - id: pareto-two-methods
      where: Table 4.1
      claim: Two methods that share no code give the same coverage for the cells of Table 4.1.
      verdict: confirmed
    - id: pareto-table-variation
      where: Table 4.1
      claim: Evaluating both priors at ten times the shapes, a variation found after the fact, reproduces the printed table.
      verdict: confirmed
  coverage_map:
    - id: pareto-map-accuracy
      where: Coverage map
      claim: The simulation's fast posterior CDF agrees with a full fit to 0.0001, from heavy tails to light and from two groups to twelve.
      verdict: confirmed
    - id: pareto-map-rule
      where: Coverage map
      claim: With two or three groups of five or more values and Σ n/(1 + α)² of at least 8, the matching prior's 5% and 95% bounds are within about a point of nominal.
      verdict: confirmed
    - id: pareto-map-light-tails
      where: Coverage map
      claim: When Σ n/(1 + α)² is below 2, the matching prior's 95% upper bound on λ covers more than 99% of the time.
      verdict: confirmed
    - id: pareto-map-many-groups
      where: Coverage map
      claim: With many very small groups, the matching prior's 5% bound lies above λ clearly more than 5% of the time.
      verdict: confirmed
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
    - id: pareto-own-censored-proper
      where: Censoring
      claim: The factor that adjusts the matching prior for censoring is bounded, so two uncensored values in each group give a proper posterior.
      verdict: confirmed
    - id: pareto-own-censored-fit
      where: Censoring
      claim: The simulation of censored samples computes the posterior that a fit computes.
      verdict: confirmed
    - id: pareto-own-censored-layer
      where: Censoring
      claim: The posterior of a layer's cost for capped liability losses agrees with direct integration.
      verdict: confirmed
  any_tail:
    - id: pareto-own-tail-coverage
      where: Any tail
      claim: With each group's own generalised Pareto tail, the 95% interval for a high quantile covers 92% to 98%, within the simulation's error, for bounded, exponential and heavy tails and for any ratio of scales.
      verdict: confirmed
    - id: pareto-own-shared-fails
      where: Any tail
      claim: On a bounded tail, the shared-scale Lomax model's interval for a high quantile covers far less than it states.
      verdict: confirmed
    - id: pareto-own-rain-and-waves
      where: Any tail
      claim: On real rainfall and waves our high quantiles are within 5% of the maximum-likelihood ones, while the Lomax model's interval for the waves excludes it.
      verdict: confirmed
    - id: pareto-own-tail-posterior
      where: Any tail
      claim: The posteriors of ξ, σ, quantiles, chances, layers, return levels and yearly costs agree with direct integration to 1e-4, with censoring and deductibles too.
      verdict: confirmed
  in_practice:
    - id: pareto-own-danish-risk
      where: In practice
      claim: The risk figures that the command reports for Danish fire losses agree with direct integration.
      verdict: confirmed
    - id: pareto-own-danish-posterior
      where: In practice
      claim: The paper's posterior of the scale, the shapes and a high quantile of Danish fire losses agrees with direct integration over all three parameters.
      verdict: confirmed
    - id: pareto-own-danish-fit
      where: In practice
      claim: Danish fire losses above five million kroner are heavy-tailed, and the checks, computed twice, do not reject the generalised Pareto form.
      verdict: confirmed
    - id: pareto-own-danish-scale
      where: In practice
      claim: A common scale for Danish building and contents losses is rejected at the 5% level, but not at the 1% level.
      verdict: confirmed
