paper: Kang, Kim and Kim (2012)
chapters:
  introduction:
    - id: pareto-law
      where: Section 1
      claim: The Pareto law has a falling density, a long right tail and a falling hazard rate.
      verdict: confirmed
  model:
    - id: pareto-densities
      where: Equations (2.1) and (2.2)
      claim: αλ(1 + λx)^(−α−1) is a density on x > 0, in which λ sets the scale.
      verdict: confirmed
    - id: pareto-likelihood
      where: Equation (2.3)
      claim: The likelihood of two samples with a common λ is the stated product.
      verdict: confirmed
  reference_priors:
    - id: pareto-information
      where: Equation (2.4)
      claim: Fisher's information about (λ, α, β) is the stated matrix.
      verdict: confirmed
    - id: pareto-reference-two-group
      where: Equations (2.5) and (2.6)
      claim: On rectangular compact sets, the reference prior for the grouping {λ, (α, β)} is 1/(λαβ).
      verdict: confirmed
    - id: pareto-reference-one-at-a-time
      where: Equation (2.7)
      claim: The one-at-a-time reference prior is also 1/(λαβ).
      verdict: confirmed
    - id: pareto-jeffreys
      where: Equation (2.8)
      claim: Jeffreys' prior is √W/(λαβ), where W is the information about ln λ when the shapes are unknown.
      verdict: confirmed
  matching_priors:
    - id: pareto-jacobian
      where: Equation (2.11)
      claim: The change to λ, ln(αλ) − 1/α and ln(βλ) − 1/β has the stated Jacobian matrix.
      verdict: confirmed
    - id: pareto-orthogonal
      where: Equations (2.12) and (2.13)
      claim: In the parameters λ, ln(αλ) − 1/α and ln(βλ) − 1/β the information is diagonal, with the stated entries.
      verdict: confirmed
    - id: pareto-matching-class
      where: Equations (2.9), (2.10), (2.14) and (2.15)
      claim: √W/λ times any smooth positive function of the orthogonal parameters is a first-order matching prior for λ.
      verdict: confirmed
    - id: pareto-matching-prior
      where: Equation (2.16)
      claim: The prior (1 + α)(1 + β)√W/(λα²β²) is first-order matching for λ.
      verdict: confirmed
    - id: pareto-jeffreys-not-matching
      where: Abstract and section 1
      claim: Jeffreys' prior is not first-order matching for λ.
      verdict: confirmed
    - id: pareto-other-matching-priors
      where: Section 2.2
      claim: Some other first-order matching priors do not seem to improve the coverage.
      verdict: unverifiable
    - id: pareto-second-order
      where: Section 1, outline
      claim: Section 2 develops second-order matching priors for λ, as well as first-order ones.
      words: we develop first order and second order probability matching priors
      verdict: erratum
  propriety:
    - id: pareto-proof-upper-bound
      where: Equations (3.2) and (3.3)
      claim: Setting every value to the smallest bounds the posterior from above, and λ can then be integrated out.
      verdict: confirmed
    - id: pareto-theorem-3-1
      where: Theorem 3.1 and equation (3.4)
      claim: Under the prior (3.1) the posterior is proper if n − a + c > 0, m − a + c > 0 and a + 2c − b > 1.
      words: is proper if n − a + c > 0, m − a + c > 0 and a + 2c − b > 1
      verdict: corrected
    - id: pareto-proper-posteriors
      where: Section 3 and equation (3.1)
      claim: Jeffreys' prior and the matching prior give proper posteriors (for groups of at least two values).
      verdict: confirmed
    - id: pareto-theorem-3-2
      where: Theorem 3.2
      claim: The reference prior gives an improper posterior.
      verdict: confirmed
    - id: pareto-proof-lower-bound
      where: Equations (3.5) to (3.8)
      claim: Setting every value to the largest bounds the reference posterior from below, by a function whose integral is infinite.
      verdict: confirmed
    - id: pareto-theorem-3-3
      where: Theorem 3.3 and equation (3.9)
      claim: The marginal posterior density of λ is the double integral (3.9).
      verdict: confirmed
    - id: pareto-bayes-estimator
      where: End of section 3
      claim: The posterior mean of λ serves as its Bayes estimator under squared error loss.
      words: the marginal moment of λ which is a Bayes estimator of λ under the squared error loss function
      verdict: refuted
  coverage:
    - id: pareto-coverage-definition
      where: Equation (4.1)
      claim: Coverage is the chance that λ lies below its posterior quantile, the point where the posterior CDF reaches the stated level.
      verdict: confirmed
    - id: pareto-section-4-prior
      where: Section 4, first sentence
      claim: The simulation studies the posterior under the reference prior.
      words: the marginal posterior density of λ under the reference prior given in Section 3
      verdict: erratum
    - id: pareto-table-replications
      where: Section 4
      claim: Each row of Table 4.1 rests on 10,000 independent samples.
      verdict: confirmed
    - id: pareto-table-4-1
      where: Table 4.1
      claim: Jeffreys' prior and the matching prior have the printed coverage probabilities.
      words: values of the frequentist coverage probabilities of 0.05 (0.95) posterior quantiles
      verdict: refuted
    - id: pareto-recommendation
      where: Abstract and section 4
      claim: The matching prior's quantiles come much closer to their nominal coverage than those of Jeffreys' prior.
      verdict: confirmed
