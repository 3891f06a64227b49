paper: Feroze and Aslam (2012)
chapters:
  introduction:
  - id: errorfn-printed-formulas
    where: Sections 2 to 9, as printed
    claim: The printed posteriors, estimators, risks and intervals are free of error.
    verdict: unverifiable
  - id: errorfn-printed-tables
    where: Tables 1 to 9, as printed
    claim: The printed entries are averages of the stated estimates, risks and limits.
    verdict: unverifiable
  model:
  - id: errorfn-model
    where: Section 2
    claim: The error function law is normal with mean zero and σ = 1/(ω√2), and its likelihood is proportional
      to ωⁿ exp(−ω²S).
    verdict: rederived
    basis: reconstructed
  uniform:
  - id: errorfn-uniform-posterior
    where: Section 3
    claim: Under the uniform prior, ω² has a gamma posterior with shape (n + 1)/2 and rate S.
    verdict: rederived
    basis: reconstructed
  - id: errorfn-uniform-squared-error
    where: Section 3
    claim: Under the uniform prior and squared error loss, the estimate of ω is G((n + 1)/2)/√S, where G(t) =
      Γ(t + ½)/Γ(t), and its posterior risk has a closed form.
    verdict: rederived
    basis: reconstructed
  - id: errorfn-uniform-quadratic
    where: Section 3
    claim: Under the uniform prior and quadratic loss, the estimate of ω is G((n − 1)/2)/√S, where G(t) = Γ(t
      + ½)/Γ(t), and its posterior risk has a closed form.
    verdict: rederived
    basis: reconstructed
  - id: errorfn-uniform-entropy
    where: Section 3
    claim: Under the uniform prior and entropy loss, the estimate of ω is G(n/2)/√S, where G(t) = Γ(t + ½)/Γ(t),
      and its posterior risk has a closed form.
    verdict: rederived
    basis: reconstructed
  - id: errorfn-uniform-precautionary
    where: Section 3
    claim: Under the uniform prior and precautionary loss, the estimate of ω is √((n + 1)/2)/√S, and its posterior
      risk has a closed form.
    verdict: rederived
    basis: reconstructed
  jeffreys:
  - id: errorfn-jeffreys-prior
    where: Section 4
    claim: Jeffreys' prior for the error function law is proportional to 1/ω.
    verdict: rederived
    basis: reconstructed
  - id: errorfn-jeffreys-posterior
    where: Section 4
    claim: Under Jeffreys' prior, ω² has a gamma posterior with shape n/2 and rate S.
    verdict: rederived
    basis: reconstructed
  - id: errorfn-jeffreys-squared-error
    where: Section 4
    claim: Under Jeffreys' prior and squared error loss, the estimate of ω is G(n/2)/√S, where G(t) = Γ(t + ½)/Γ(t),
      and its posterior risk has a closed form.
    verdict: rederived
    basis: reconstructed
  - id: errorfn-jeffreys-quadratic
    where: Section 4
    claim: Under Jeffreys' prior and quadratic loss, the estimate of ω is G((n − 2)/2)/√S, where G(t) = Γ(t +
      ½)/Γ(t), and its posterior risk has a closed form.
    verdict: rederived
    basis: reconstructed
  - id: errorfn-jeffreys-entropy
    where: Section 4
    claim: Under Jeffreys' prior and entropy loss, the estimate of ω is G((n − 1)/2)/√S, where G(t) = Γ(t + ½)/Γ(t),
      and its posterior risk has a closed form.
    verdict: rederived
    basis: reconstructed
  - id: errorfn-jeffreys-precautionary
    where: Section 4
    claim: Under Jeffreys' prior and precautionary loss, the estimate of ω is √(n/2)/√S, and its posterior risk
      has a closed form.
    verdict: rederived
    basis: reconstructed
  maxwell:
  - id: errorfn-maxwell-posterior
    where: Section 5
    claim: Under the Maxwell prior, ω² has a gamma posterior with shape (n + 3)/2 and rate S + 1/(2a²).
    verdict: rederived
    basis: reconstructed
  - id: errorfn-maxwell-squared-error
    where: Section 5
    claim: Under the Maxwell prior and squared error loss, the estimate of ω is G((n + 3)/2)/√(S + 1/(2a²)), where
      G(t) = Γ(t + ½)/Γ(t), and its posterior risk has a closed form.
    verdict: rederived
    basis: reconstructed
  - id: errorfn-maxwell-quadratic
    where: Section 5
    claim: Under the Maxwell prior and quadratic loss, the estimate of ω is G((n + 1)/2)/√(S + 1/(2a²)), where
      G(t) = Γ(t + ½)/Γ(t), and its posterior risk has a closed form.
    verdict: rederived
    basis: reconstructed
  - id: errorfn-maxwell-entropy
    where: Section 5
    claim: Under the Maxwell prior and entropy loss, the estimate of ω is G((n + 2)/2)/√(S + 1/(2a²)), where G(t)
      = Γ(t + ½)/Γ(t), and its posterior risk has a closed form.
    verdict: rederived
    basis: reconstructed
  - id: errorfn-maxwell-precautionary
    where: Section 5
    claim: Under the Maxwell prior and precautionary loss, the estimate of ω is √((n + 3)/2)/√(S + 1/(2a²)), and
      its posterior risk has a closed form.
    verdict: rederived
    basis: reconstructed
  rayleigh:
  - id: errorfn-rayleigh-posterior
    where: Section 6
    claim: Under the Rayleigh prior, ω² has a gamma posterior with shape (n + 2)/2 and rate S + 1/(2b²).
    verdict: rederived
    basis: reconstructed
  - id: errorfn-rayleigh-squared-error
    where: Section 6
    claim: Under the Rayleigh prior and squared error loss, the estimate of ω is G((n + 2)/2)/√(S + 1/(2b²)),
      where G(t) = Γ(t + ½)/Γ(t), and its posterior risk has a closed form.
    verdict: rederived
    basis: reconstructed
  - id: errorfn-rayleigh-quadratic
    where: Section 6
    claim: Under the Rayleigh prior and quadratic loss, the estimate of ω is G(n/2)/√(S + 1/(2b²)), where G(t)
      = Γ(t + ½)/Γ(t), and its posterior risk has a closed form.
    verdict: rederived
    basis: reconstructed
  - id: errorfn-rayleigh-entropy
    where: Section 6
    claim: Under the Rayleigh prior and entropy loss, the estimate of ω is G((n + 1)/2)/√(S + 1/(2b²)), where
      G(t) = Γ(t + ½)/Γ(t), and its posterior risk has a closed form.
    verdict: rederived
    basis: reconstructed
  - id: errorfn-rayleigh-precautionary
    where: Section 6
    claim: Under the Rayleigh prior and precautionary loss, the estimate of ω is √((n + 2)/2)/√(S + 1/(2b²)),
      and its posterior risk has a closed form.
    verdict: rederived
    basis: reconstructed
  chi:
  - id: errorfn-chi-posterior
    where: Section 7
    claim: Under the chi prior, ω² has a gamma posterior with shape (n + k)/2 and rate S + ½.
    verdict: rederived
    basis: reconstructed
  - id: errorfn-chi-squared-error
    where: Section 7
    claim: Under the chi prior and squared error loss, the estimate of ω is G((n + k)/2)/√(S + ½), where G(t)
      = Γ(t + ½)/Γ(t), and its posterior risk has a closed form.
    verdict: rederived
    basis: reconstructed
  - id: errorfn-chi-quadratic
    where: Section 7
    claim: Under the chi prior and quadratic loss, the estimate of ω is G((n + k − 2)/2)/√(S + ½), where G(t)
      = Γ(t + ½)/Γ(t), and its posterior risk has a closed form.
    verdict: rederived
    basis: reconstructed
  - id: errorfn-chi-entropy
    where: Section 7
    claim: Under the chi prior and entropy loss, the estimate of ω is G((n + k − 1)/2)/√(S + ½), where G(t) =
      Γ(t + ½)/Γ(t), and its posterior risk has a closed form.
    verdict: rederived
    basis: reconstructed
  - id: errorfn-chi-precautionary
    where: Section 7
    claim: Under the chi prior and precautionary loss, the estimate of ω is √((n + k)/2)/√(S + ½), and its posterior
      risk has a closed form.
    verdict: rederived
    basis: reconstructed
  half_normal:
  - id: errorfn-half-normal-posterior
    where: Section 8
    claim: Under the half-normal prior, ω² has a gamma posterior with shape (n + 1)/2 and rate S + 1/(2h²).
    verdict: rederived
    basis: reconstructed
  - id: errorfn-half-normal-squared-error
    where: Section 8
    claim: Under the half-normal prior and squared error loss, the estimate of ω is G((n + 1)/2)/√(S + 1/(2h²)),
      where G(t) = Γ(t + ½)/Γ(t), and its posterior risk has a closed form.
    verdict: rederived
    basis: reconstructed
  - id: errorfn-half-normal-quadratic
    where: Section 8
    claim: Under the half-normal prior and quadratic loss, the estimate of ω is G((n − 1)/2)/√(S + 1/(2h²)), where
      G(t) = Γ(t + ½)/Γ(t), and its posterior risk has a closed form.
    verdict: rederived
    basis: reconstructed
  - id: errorfn-half-normal-entropy
    where: Section 8
    claim: Under the half-normal prior and entropy loss, the estimate of ω is G(n/2)/√(S + 1/(2h²)), where G(t)
      = Γ(t + ½)/Γ(t), and its posterior risk has a closed form.
    verdict: rederived
    basis: reconstructed
  - id: errorfn-half-normal-precautionary
    where: Section 8
    claim: Under the half-normal prior and precautionary loss, the estimate of ω is √((n + 1)/2)/√(S + 1/(2h²)),
      and its posterior risk has a closed form.
    verdict: rederived
    basis: reconstructed
  intervals:
  - id: errorfn-uniform-interval
    where: Section 9
    claim: Under the uniform prior, the credible limits for ω are the roots of gamma quantiles with shape (n +
      1)/2 and rate S.
    verdict: rederived
    basis: reconstructed
  - id: errorfn-jeffreys-interval
    where: Section 9
    claim: Under Jeffreys' prior, the credible limits for ω are the roots of gamma quantiles with shape n/2 and
      rate S.
    verdict: rederived
    basis: reconstructed
  - id: errorfn-maxwell-interval
    where: Section 9
    claim: Under the Maxwell prior, the credible limits for ω are the roots of gamma quantiles with shape (n +
      3)/2 and rate S + 1/(2a²).
    verdict: rederived
    basis: reconstructed
  - id: errorfn-rayleigh-interval
    where: Section 9
    claim: Under the Rayleigh prior, the credible limits for ω are the roots of gamma quantiles with shape (n
      + 2)/2 and rate S + 1/(2b²).
    verdict: rederived
    basis: reconstructed
  - id: errorfn-chi-interval
    where: Section 9
    claim: Under the chi prior, the credible limits for ω are the roots of gamma quantiles with shape (n + k)/2
      and rate S + ½.
    verdict: rederived
    basis: reconstructed
  - id: errorfn-half-normal-interval
    where: Section 9
    claim: Under the half-normal prior, the credible limits for ω are the roots of gamma quantiles with shape
      (n + 1)/2 and rate S + 1/(2h²).
    verdict: rederived
    basis: reconstructed
  conclusions:
  - id: errorfn-consistency
    where: Section 10
    claim: Every estimate of ω approaches the truth as the sample grows.
    verdict: confirmed
  - id: errorfn-risks-fall
    where: Section 10
    claim: The average posterior risk of every estimate of ω falls as the sample grows.
    verdict: confirmed
  - id: errorfn-slower-convergence
    where: Section 10
    claim: A larger ω slows convergence under every prior.
    verdict: confirmed
    words: increasing values of the parameter impose a negative impact on rate of convergence
  - id: errorfn-units-of-loss
    where: Section 10
    claim: A larger ω raises the risk under squared error and precautionary loss.
    verdict: confirmed
    words: the performance of squared error loss function and precautionary loss function is badly affected
  - id: errorfn-free-of-omega
    where: Section 10
    claim: The posterior risk under quadratic and entropy loss does not depend on ω.
    verdict: confirmed
    words: independent of choice of parametric value
  - id: errorfn-uniform-beats-jeffreys
    where: Section 10
    claim: The uniform prior gives better estimates of ω than Jeffreys', with a smaller risk under every loss.
    verdict: corrected
    basis: reconstructed
    words: the uniform prior gives the better estimates as the corresponding risks are smaller for each loss function
  - id: errorfn-uniform-narrower
    where: Section 10
    claim: Intervals for ω are narrower under the uniform prior than under Jeffreys'.
    verdict: corrected
    basis: reconstructed
    words: the credible intervals under uniform prior are again narrower than those under Jeffreys prior
  - id: errorfn-maxwell-best
    where: Section 10
    claim: Among the study's proper priors, Maxwell has the least posterior risk under quadratic and entropy loss.
    verdict: confirmed
    basis: reconstructed
    words: the Maxwell prior for QLF and … provide the best results
  - id: errorfn-chi-and-rayleigh-best
    where: Section 10
    claim: Among the study's proper priors, chi has the least posterior risk under squared error and Rayleigh
      under precautionary loss.
    verdict: confirmed
    basis: reconstructed
    words: Chi prior for … and Rayleigh prior for … provide the best results
  - id: errorfn-informative-better
    where: Section 10
    claim: The study's informative priors do better than its non-informative ones, by posterior risk.
    verdict: confirmed
    basis: reconstructed
    words: the performance of estimates under informative priors is better
  - id: errorfn-entropy-least
    where: Section 10
    claim: Entropy loss has the least posterior risk of the four, under every prior.
    verdict: confirmed
    basis: reconstructed
    words: estimates under entropy loss function give the minimum risks among all loss functions for each prior
  - id: errorfn-least-risk-is-best
    where: Abstract
    claim: The loss function with the least risk gives the best results.
    verdict: refuted
    words: a loss function and a prior having the minimum Bayes risk and hence producing the best results
  - id: errorfn-use-maxwell
    where: Sections 10 and 11
    claim: The Maxwell prior with entropy loss can be preferred for estimating ω.
    verdict: corrected
    basis: reconstructed
    words: the use of Maxwell prior under entropy loss function can be preferred
  - id: errorfn-use-chi
    where: Sections 10 and 11
    claim: The chi prior gives the narrowest intervals for ω, and so can be preferred.
    verdict: corrected
    basis: reconstructed
    words: the intervals under chi prior are having the minimum width. So … the use of chi prior can be preferred
  - id: errorfn-elicitation-helps
    where: Section 10
    claim: Eliciting the prior may strengthen the case for informative priors.
    verdict: confirmed
    basis: reconstructed
    words: Some prior elicitation technique may further strengthen this argument
  extensions:
  - id: errorfn-further-losses
    where: Section 11
    claim: The study can be extended to further losses.
    verdict: confirmed
    basis: reconstructed
    words: The study can be extended by using more priors and loss functions
