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
