paper: This book
chapters:
  model:
  - id: errorfn-four-rules
    where: All priors
    claim: The four estimators and posterior risks follow from the moments of one gamma posterior for ω².
    verdict: confirmed
  - id: errorfn-existence
    where: Existence
    claim: The entropy estimator of ω exists only if n + c > 1, and the quadratic estimator only if n + c > 2.
    verdict: confirmed
  - id: errorfn-large-samples
    where: Large samples
    claim: The library's estimates and posterior risks of ω keep at least nine digits up to a billion observations.
    verdict: confirmed
  uniform:
  - id: errorfn-uniform-extra-zero
    where: Uniform prior
    claim: The uniform prior acts as Jeffreys' prior with one more error, equal to zero, and so overstates ω.
    verdict: confirmed
  jeffreys:
  - id: errorfn-jeffreys-best-rule
    where: Jeffreys' prior
    claim: Under quadratic and entropy loss, Jeffreys' estimator is the best of the form A/√S, and its sampling
      risk equals its posterior risk.
    verdict: confirmed
  maxwell:
  - id: errorfn-maxwell-blind-risk
    where: Maxwell prior
    claim: The Maxwell prior's posterior risk under entropy loss is that of three more observations, however badly
      a is chosen.
    verdict: confirmed
  rayleigh:
  - id: errorfn-rayleigh-evidence
    where: Rayleigh prior
    claim: Choosing the Rayleigh prior's b by the evidence returns the maximum likelihood estimate, with an interval
      that is too narrow.
    verdict: confirmed
  chi:
  - id: errorfn-chi-units
    where: Chi prior
    claim: Under the chi prior the answer depends on the unit in which the errors are recorded.
    verdict: confirmed
  half_normal:
  - id: errorfn-half-normal-ceiling
    where: Half-normal prior
    claim: The half-normal prior multiplies the uniform prior's estimates by √(S/(S + d)), which puts a ceiling
      on them.
    verdict: confirmed
  intervals:
  - id: errorfn-exact-coverage
    where: Coverage
    claim: The coverage of each prior's interval for ω is a difference of two chi-squared probabilities.
    verdict: confirmed
  - id: errorfn-jeffreys-coverage
    where: Coverage
    claim: Jeffreys' interval for ω has exactly its nominal coverage at every sample size and true value.
    verdict: confirmed
  - id: errorfn-robust-coverage
    where: Heavy tails
    claim: From 30 errors up, the command's 95% interval for σ covers at least 90% under t₅ and Laplace errors,
      and 93% to 98% under normal ones.
    verdict: confirmed
  simulation:
  - id: errorfn-confidence-not-accuracy
    where: Two risks
    claim: 'Posterior risk measures confidence, not accuracy: a prior can report less risk than another and incur
      more.'
    verdict: confirmed
  - id: errorfn-table-1
    where: Table 1, regenerated
    claim: With our settings, simulated estimates and risks under the uniform prior match their exact values.
    verdict: confirmed
  - id: errorfn-table-2
    where: Table 2, regenerated
    claim: With our settings, simulated estimates and risks under Jeffreys' prior match their exact values.
    verdict: confirmed
  - id: errorfn-table-3
    where: Table 3, regenerated
    claim: With our settings, simulated estimates and risks under the Maxwell prior match their exact values.
    verdict: confirmed
  - id: errorfn-table-4
    where: Table 4, regenerated
    claim: With our settings, simulated estimates and risks under the Rayleigh prior match their exact values.
    verdict: confirmed
  - id: errorfn-table-5
    where: Table 5, regenerated
    claim: With our settings, simulated estimates and risks under the chi prior match their exact values.
    verdict: confirmed
  - id: errorfn-table-6
    where: Table 6, regenerated
    claim: With our settings, simulated estimates and risks under the half-normal prior match their exact values.
    verdict: confirmed
  - id: errorfn-table-7
    where: Table 7, regenerated
    claim: With our settings, simulated intervals under the uniform and Jeffreys priors match their exact limits
      and coverage.
    verdict: confirmed
  - id: errorfn-table-8
    where: Table 8, regenerated
    claim: With our settings, simulated intervals under the Maxwell and Rayleigh priors match their exact limits
      and coverage.
    verdict: confirmed
  - id: errorfn-table-9
    where: Table 9, regenerated
    claim: With our settings, simulated intervals under the chi and half-normal priors match their exact limits
      and coverage.
    verdict: confirmed
  - id: errorfn-exact-risk
    where: Sampling risk
    claim: The sampling risk of each estimator of ω is one integral, with a closed form in Tricomi's function.
    verdict: confirmed
  - id: errorfn-shortcut
    where: Simulation method
    claim: One gamma variate for each sample gives the same tables as fitting samples of normal errors.
    verdict: confirmed
  extensions:
  - id: errorfn-elicited-quantiles
    where: Elicitation
    claim: One member of the family of priors for ω matches two stated quantiles.
    verdict: confirmed
  - id: errorfn-calibration-elicited
    where: Elicitation
    claim: The posterior of ω under an elicited prior passes simulation-based calibration.
    verdict: confirmed
  - id: errorfn-calibration-censored
    where: Censoring
    claim: The posterior of ω from censored errors passes simulation-based calibration.
    verdict: confirmed
  - id: errorfn-censored-rules
    where: Censoring
    claim: With censored errors, the four estimates of ω minimise their posterior expected losses.
    verdict: confirmed
  - id: errorfn-calibration-mixture
    where: Mixture
    claim: The Gibbs sampler for a mixture of two error function laws passes simulation-based calibration.
    verdict: confirmed
  in_practice:
  - id: errorfn-cavendish
    where: Cavendish's data
    claim: Cavendish's errors about the modern density of the Earth are consistent with independent draws from
      a normal law of mean zero.
    verdict: confirmed
  - id: errorfn-false-alarms
    where: The model check
    claim: The check of the error function model rejects about 1.5% of samples that follow it.
    verdict: confirmed
  - id: errorfn-michelson
    where: Michelson's data
    claim: Michelson's measurements of the speed of light are autocorrelated, and the model check says so.
    verdict: confirmed
