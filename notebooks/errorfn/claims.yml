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
    where: Section 2 (reconstructed)
    claim: The error function law is normal with mean zero and σ = 1/(ω√2), and its likelihood is proportional
      to ωⁿ exp(−ω²S).
    verdict: confirmed
  uniform:
  - id: errorfn-uniform-posterior
    where: Section 3 (reconstructed)
    claim: Under the uniform prior, ω² has a gamma posterior with shape (n + 1)/2 and rate S.
    verdict: confirmed
  - id: errorfn-uniform-squared-error
    where: Section 3 (reconstructed)
    claim: Under the uniform prior and squared error loss, the estimate of ω is G((n + 1)/2)/√S, where G(t)
      = Γ(t + ½)/Γ(t), and its posterior risk has a closed form.
    verdict: confirmed
  - id: errorfn-uniform-quadratic
    where: Section 3 (reconstructed)
    claim: Under the uniform prior and quadratic loss, the estimate of ω is G((n − 1)/2)/√S, where G(t) = Γ(t
      + ½)/Γ(t), and its posterior risk has a closed form.
    verdict: confirmed
  - id: errorfn-uniform-entropy
    where: Section 3 (reconstructed)
    claim: Under the uniform prior and entropy loss, the estimate of ω is G(n/2)/√S, where G(t) = Γ(t + ½)/Γ(t),
      and its posterior risk has a closed form.
    verdict: confirmed
  - id: errorfn-uniform-precautionary
    where: Section 3 (reconstructed)
    claim: Under the uniform prior and precautionary loss, the estimate of ω is √((n + 1)/2)/√S and its posterior
      risk has a closed form.
    verdict: confirmed
  jeffreys:
  - id: errorfn-jeffreys-prior
    where: Section 4 (reconstructed)
    claim: Jeffreys' prior for the error function law is proportional to 1/ω.
    verdict: confirmed
  - id: errorfn-jeffreys-posterior
    where: Section 4 (reconstructed)
    claim: Under Jeffreys' prior, ω² has a gamma posterior with shape n/2 and rate S.
    verdict: confirmed
  - id: errorfn-jeffreys-squared-error
    where: Section 4 (reconstructed)
    claim: Under Jeffreys' prior and squared error loss, the estimate of ω is G(n/2)/√S, where G(t) = Γ(t +
      ½)/Γ(t), and its posterior risk has a closed form.
    verdict: confirmed
  - id: errorfn-jeffreys-quadratic
    where: Section 4 (reconstructed)
    claim: Under Jeffreys' prior and quadratic loss, the estimate of ω is G((n − 2)/2)/√S, where G(t) = Γ(t
      + ½)/Γ(t), and its posterior risk has a closed form.
    verdict: confirmed
  - id: errorfn-jeffreys-entropy
    where: Section 4 (reconstructed)
    claim: Under Jeffreys' prior and entropy loss, the estimate of ω is G((n − 1)/2)/√S, where G(t) = Γ(t +
      ½)/Γ(t), and its posterior risk has a closed form.
    verdict: confirmed
  - id: errorfn-jeffreys-precautionary
    where: Section 4 (reconstructed)
    claim: Under Jeffreys' prior and precautionary loss, the estimate of ω is √(n/2)/√S and its posterior risk
      has a closed form.
    verdict: confirmed
  maxwell:
  - id: errorfn-maxwell-posterior
    where: Section 5 (reconstructed)
    claim: Under the Maxwell prior, ω² has a gamma posterior with shape (n + 3)/2 and rate S + 1/(2a²).
    verdict: confirmed
  - id: errorfn-maxwell-squared-error
    where: Section 5 (reconstructed)
    claim: Under the Maxwell prior and squared error loss, the estimate of ω is G((n + 3)/2)/√(S + 1/(2a²)),
      where G(t) = Γ(t + ½)/Γ(t), and its posterior risk has a closed form.
    verdict: confirmed
  - id: errorfn-maxwell-quadratic
    where: Section 5 (reconstructed)
    claim: Under the Maxwell prior and quadratic loss, the estimate of ω is G((n + 1)/2)/√(S + 1/(2a²)), where
      G(t) = Γ(t + ½)/Γ(t), and its posterior risk has a closed form.
    verdict: confirmed
  - id: errorfn-maxwell-entropy
    where: Section 5 (reconstructed)
    claim: Under the Maxwell prior and entropy loss, the estimate of ω is G((n + 2)/2)/√(S + 1/(2a²)), where
      G(t) = Γ(t + ½)/Γ(t), and its posterior risk has a closed form.
    verdict: confirmed
  - id: errorfn-maxwell-precautionary
    where: Section 5 (reconstructed)
    claim: Under the Maxwell prior and precautionary loss, the estimate of ω is √((n + 3)/2)/√(S + 1/(2a²))
      and its posterior risk has a closed form.
    verdict: confirmed
  rayleigh:
  - id: errorfn-rayleigh-posterior
    where: Section 6 (reconstructed)
    claim: Under the Rayleigh prior, ω² has a gamma posterior with shape (n + 2)/2 and rate S + 1/(2b²).
    verdict: confirmed
  - id: errorfn-rayleigh-squared-error
    where: Section 6 (reconstructed)
    claim: Under the Rayleigh prior and squared error loss, the estimate of ω is G((n + 2)/2)/√(S + 1/(2b²)),
      where G(t) = Γ(t + ½)/Γ(t), and its posterior risk has a closed form.
    verdict: confirmed
  - id: errorfn-rayleigh-quadratic
    where: Section 6 (reconstructed)
    claim: Under the Rayleigh prior and quadratic loss, the estimate of ω is G(n/2)/√(S + 1/(2b²)), where G(t)
      = Γ(t + ½)/Γ(t), and its posterior risk has a closed form.
    verdict: confirmed
  - id: errorfn-rayleigh-entropy
    where: Section 6 (reconstructed)
    claim: Under the Rayleigh prior and entropy loss, the estimate of ω is G((n + 1)/2)/√(S + 1/(2b²)), where
      G(t) = Γ(t + ½)/Γ(t), and its posterior risk has a closed form.
    verdict: confirmed
  - id: errorfn-rayleigh-precautionary
    where: Section 6 (reconstructed)
    claim: Under the Rayleigh prior and precautionary loss, the estimate of ω is √((n + 2)/2)/√(S + 1/(2b²))
      and its posterior risk has a closed form.
    verdict: confirmed
  chi:
  - id: errorfn-chi-posterior
    where: Section 7 (reconstructed)
    claim: Under the chi prior, ω² has a gamma posterior with shape (n + k)/2 and rate S + ½.
    verdict: confirmed
  - id: errorfn-chi-squared-error
    where: Section 7 (reconstructed)
    claim: Under the chi prior and squared error loss, the estimate of ω is G((n + k)/2)/√(S + ½), where G(t)
      = Γ(t + ½)/Γ(t), and its posterior risk has a closed form.
    verdict: confirmed
  - id: errorfn-chi-quadratic
    where: Section 7 (reconstructed)
    claim: Under the chi prior and quadratic loss, the estimate of ω is G((n + k − 2)/2)/√(S + ½), where G(t)
      = Γ(t + ½)/Γ(t), and its posterior risk has a closed form.
    verdict: confirmed
  - id: errorfn-chi-entropy
    where: Section 7 (reconstructed)
    claim: Under the chi prior and entropy loss, the estimate of ω is G((n + k − 1)/2)/√(S + ½), where G(t)
      = Γ(t + ½)/Γ(t), and its posterior risk has a closed form.
    verdict: confirmed
  - id: errorfn-chi-precautionary
    where: Section 7 (reconstructed)
    claim: Under the chi prior and precautionary loss, the estimate of ω is √((n + k)/2)/√(S + ½) and its posterior
      risk has a closed form.
    verdict: confirmed
  half_normal:
  - id: errorfn-half-normal-posterior
    where: Section 8 (reconstructed)
    claim: Under the half-normal prior, ω² has a gamma posterior with shape (n + 1)/2 and rate S + 1/(2h²).
    verdict: confirmed
  - id: errorfn-half-normal-squared-error
    where: Section 8 (reconstructed)
    claim: Under the half-normal prior and squared error loss, the estimate of ω is G((n + 1)/2)/√(S + 1/(2h²)),
      where G(t) = Γ(t + ½)/Γ(t), and its posterior risk has a closed form.
    verdict: confirmed
  - id: errorfn-half-normal-quadratic
    where: Section 8 (reconstructed)
    claim: Under the half-normal prior and quadratic loss, the estimate of ω is G((n − 1)/2)/√(S + 1/(2h²)),
      where G(t) = Γ(t + ½)/Γ(t), and its posterior risk has a closed form.
    verdict: confirmed
  - id: errorfn-half-normal-entropy
    where: Section 8 (reconstructed)
    claim: Under the half-normal prior and entropy loss, the estimate of ω is G(n/2)/√(S + 1/(2h²)), where
      G(t) = Γ(t + ½)/Γ(t), and its posterior risk has a closed form.
    verdict: confirmed
  - id: errorfn-half-normal-precautionary
    where: Section 8 (reconstructed)
    claim: Under the half-normal prior and precautionary loss, the estimate of ω is √((n + 1)/2)/√(S + 1/(2h²))
      and its posterior risk has a closed form.
    verdict: confirmed
  intervals:
  - id: errorfn-uniform-interval
    where: Section 9 (reconstructed)
    claim: Under the uniform prior, the credible limits for ω are the roots of gamma quantiles with shape (n
      + 1)/2 and rate S.
    verdict: confirmed
  - id: errorfn-jeffreys-interval
    where: Section 9 (reconstructed)
    claim: Under Jeffreys' prior, the credible limits for ω are the roots of gamma quantiles with shape n/2
      and rate S.
    verdict: confirmed
  - id: errorfn-maxwell-interval
    where: Section 9 (reconstructed)
    claim: Under the Maxwell prior, the credible limits for ω are the roots of gamma quantiles with shape (n
      + 3)/2 and rate S + 1/(2a²).
    verdict: confirmed
  - id: errorfn-rayleigh-interval
    where: Section 9 (reconstructed)
    claim: Under the Rayleigh prior, the credible limits for ω are the roots of gamma quantiles with shape
      (n + 2)/2 and rate S + 1/(2b²).
    verdict: confirmed
  - id: errorfn-chi-interval
    where: Section 9 (reconstructed)
    claim: Under the chi prior, the credible limits for ω are the roots of gamma quantiles with shape (n +
      k)/2 and rate S + ½.
    verdict: confirmed
  - id: errorfn-half-normal-interval
    where: Section 9 (reconstructed)
    claim: Under the half-normal prior, the credible limits for ω are the roots of gamma quantiles with shape
      (n + 1)/2 and rate S + 1/(2h²).
    verdict: confirmed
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
    verdict: refuted
  - id: errorfn-units-of-loss
    where: Section 10
    claim: A larger ω harms performance under squared error and precautionary loss.
    verdict: corrected
  - id: errorfn-free-of-omega
    where: Section 10
    claim: Performance under quadratic and entropy loss does not depend on ω.
    verdict: corrected
  - id: errorfn-uniform-beats-jeffreys
    where: Section 10
    claim: The uniform prior gives better estimates of ω than Jeffreys', with a smaller risk under every loss.
    verdict: refuted
  - id: errorfn-uniform-narrower
    where: Section 10
    claim: Intervals for ω are narrower under the uniform prior than under Jeffreys'.
    verdict: refuted
  - id: errorfn-maxwell-best
    where: Section 10 (reconstructed)
    claim: Among the proper priors, Maxwell is best under quadratic and entropy loss.
    verdict: corrected
  - id: errorfn-chi-and-rayleigh-best
    where: Section 10 (reconstructed)
    claim: Among the proper priors, chi is best under squared error and Rayleigh under precautionary loss.
    verdict: refuted
  - id: errorfn-entropy-least
    where: Section 10
    claim: Entropy loss is the best of the four, because it has the least risk under every prior.
    verdict: refuted
  - id: errorfn-informative-better
    where: Section 10
    claim: Informative priors give better estimates of ω than non-informative ones.
    verdict: refuted
  - id: errorfn-use-maxwell
    where: Sections 10 and 11
    claim: The Maxwell prior with entropy loss is to be preferred for estimating ω.
    verdict: refuted
  - id: errorfn-use-chi
    where: Sections 10 and 11
    claim: The chi prior gives the narrowest intervals for ω, and so is to be preferred.
    verdict: refuted
  - id: errorfn-elicitation-helps
    where: Section 10
    claim: Eliciting the prior may strengthen the case for informative priors.
    verdict: confirmed
