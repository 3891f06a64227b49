paper: Salih and Aboudi (2021)
chapters:
  introduction:
  - id: regression-dependent-errors
    where: Section 1
    claim: The Bessel law describes errors that are uncorrelated but dependent.
    verdict: confirmed
    basis: reconstructed
  - id: regression-heavy-marginal
    where: Section 1
    claim: An error from the Bessel law has heavier tails than a normal one.
    verdict: confirmed
    basis: reconstructed
  - id: regression-suits-heavy-tails
    where: Section 1
    claim: The Bessel regression model suits a data set with heavy tails.
    verdict: corrected
    basis: reconstructed
    words: heavy tails that are heavier than the tails of the normal distribution. In such a case, the mixed distributions
      are more appropriate
  model:
  - id: regression-special-cases
    where: Section 1
    claim: The normal and Student t laws are special cases of the Bessel law.
    verdict: confirmed
    basis: reconstructed
  - id: regression-nonparametric-term
    where: Section 2, equations 1 to 3
    claim: An n × s matrix of kernel weights gives the regression a nonparametric term.
    verdict: refuted
    words: the nonparametric part of the model, which is an unknown smoothing function … It is of dimension (n
      × s), and s represents the number of nonparametric explanatory variables
  - id: regression-gig-law
    where: Equations 5 and 7
    claim: The generalised inverse Gaussian density is normalised by a Bessel function, over a stated range of
      its parameters.
    verdict: rederived
    basis: reconstructed
  - id: regression-bessel-function
    where: Equation 6
    claim: The modified Bessel function of the third kind has an integral form.
    verdict: rederived
    basis: reconstructed
  - id: regression-bessel-density
    where: Equations 4 and 8
    claim: Mixing a matrix normal law over a generalised inverse Gaussian scale gives the matrix-variate Bessel
      density.
    verdict: rederived
    basis: reconstructed
  - id: regression-response-density
    where: Equations 9 and 10
    claim: The responses follow the Bessel law of the errors, moved to Cθ.
    verdict: rederived
    basis: reconstructed
  - id: regression-sampler
    where: Equation 52
    claim: A standard normal matrix, scaled by the square roots of Z and Σ, is a draw from the Bessel law.
    verdict: rederived
    basis: reconstructed
  - id: regression-other-weights
    where: Section 2
    claim: Nadaraya–Watson, Gasser–Müller, spline, wavelet or nearest-neighbour weights can serve for the smooth
      term.
    verdict: confirmed
    basis: reconstructed
    words: It can be taken with other weights such as the spline, wavelet, and k-nearest neighbor weights
  kernels:
  - id: regression-kernel-definition
    where: Section 3
    claim: The usual kernels are real, symmetric functions that integrate to one.
    verdict: confirmed
  - id: regression-optimal-kernels
    where: Section 3
    claim: One kind of kernel minimises the asymptotic integrated error, and another the asymptotic variance.
    verdict: confirmed
  - id: regression-table-1
    where: Table 1
    claim: Table 1 gives the formulas of some kernels.
    verdict: unverifiable
  bandwidth:
  - id: regression-bandwidth-matters-more
    where: Section 4
    claim: The choice of bandwidth matters more than the choice of kernel.
    verdict: confirmed
  - id: regression-bias-variance
    where: Section 4
    claim: A wider bandwidth lowers the variance of a smoother and raises its bias.
    verdict: confirmed
  - id: regression-bandwidth-conditions
    where: Section 4
    claim: The bandwidth must depend on the sample size, shrinking but not too fast.
    verdict: rederived
    basis: reconstructed
  - id: regression-cross-validation
    where: Section 4.1
    claim: Cross-validation scores a bandwidth by the squared error of predicting each point from the others.
    verdict: rederived
    basis: reconstructed
  - id: regression-rule-of-thumb
    where: Section 4.2
    claim: The normal reference bandwidth is a constant of the kernel, times the standard deviation, times a power
      of n.
    verdict: rederived
    basis: reconstructed
  - id: regression-kernel-order
    where: Section 4.2
    claim: A kernel's order, its first non-zero moment, is even.
    verdict: confirmed
  - id: regression-table-2
    where: Table 2
    claim: Table 2 gives the constant of the rule of thumb by kernel and order.
    verdict: unverifiable
  posterior:
  - id: regression-prior
    where: Equations 14 to 16
    claim: The Fisher information gives a prior that is flat in θ and a power of the determinant of Σ.
    verdict: rederived
    basis: reconstructed
  - id: regression-least-squares
    where: Equations 17 to 19
    claim: Given Z, the likelihood splits about a maximum likelihood estimate of θ, which is least squares.
    verdict: rederived
    basis: reconstructed
  - id: regression-conditional-posterior
    where: Equations 20 and 26
    claim: Given Z, the posterior is matrix normal for θ and inverse Wishart for Σ.
    verdict: rederived
    basis: reconstructed
  - id: regression-joint-posterior
    where: Equation 21
    claim: Integrating over Z gives the joint posterior of θ and Σ.
    verdict: rederived
    basis: reconstructed
  - id: regression-theta-posterior
    where: Equations 22 to 25
    claim: The posterior of θ is a matrix-t law.
    verdict: confirmed
    basis: reconstructed
  - id: regression-theta-estimate
    where: After equation 25
    claim: The Bayes estimate of θ is the same as under normal or t errors.
    verdict: confirmed
    basis: reconstructed
    words: This estimator is similar if the error of the model follows the matrix normal and matrix-t distribution
  - id: regression-sigma-posterior
    where: Equation 27
    claim: The posterior of Σ is proper and is not in the conjugate family.
    verdict: confirmed
    basis: reconstructed
  - id: regression-sigma-estimate
    where: Equation 28
    claim: The Bayes estimate of Σ under squared error, its posterior mean, has a closed form.
    verdict: rederived
    basis: reconstructed
  bayes_factor:
  - id: regression-bayes-factor-definition
    where: Section 6, opening paragraph
    claim: The Bayes factor is the ratio of the posterior probabilities of the two hypotheses.
    verdict: erratum
    words: It results from dividing the posterior probability distribution relative to the null hypothesis on
      the posterior probability distribution relative to the alternative hypothesis
  - id: regression-bayes-factor-numerator
    where: Equations 30 to 34
    claim: The evidence for a fixed θ is an inverse Wishart integral.
    verdict: rederived
    basis: reconstructed
  - id: regression-bayes-factor-denominator
    where: Equations 35 to 40
    claim: The evidence for a free θ is a matrix normal integral followed by an inverse Wishart one.
    verdict: rederived
    basis: reconstructed
  - id: regression-bayes-factor-formula
    where: Equation 41
    claim: The ratio of the two evidences has a closed form.
    verdict: rederived
    basis: reconstructed
  - id: regression-jeffreys-scale
    where: Section 8.3
    claim: The Bayes factor under the noninformative prior can be read on Jeffreys' scale.
    verdict: refuted
    basis: reconstructed
    words: using the Bayes factor criterion (B.F.) and compares it with the values that definite by the Jeffreys
  prediction:
  - id: regression-predictive-integral
    where: Equations 42 to 44
    claim: Conditioning on Z gives the predictive law that equation 43 defines.
    verdict: unverifiable
  - id: regression-predictive
    where: Equations 45 to 49
    claim: Future responses follow a matrix-t law.
    verdict: confirmed
    basis: reconstructed
  - id: regression-prediction
    where: End of section 7
    claim: The Bayes prediction is the centre of the predictive law.
    verdict: rederived
    basis: reconstructed
  simulation:
  - id: regression-table-3
    where: Table 3
    claim: Table 3 gives the parameters of four simulated models.
    verdict: unverifiable
  - id: regression-table-4
    where: Table 4
    claim: The third model gives the least mean squared error for θ, and the first for Σ.
    verdict: unverifiable
  - id: regression-estimates
    where: Section 8.2
    claim: The best estimates of θ and Σ are the two printed matrices.
    verdict: unverifiable
  - id: regression-figure-1
    where: Figure 1
    claim: Figure 1 shows the generated and fitted responses of the third model.
    verdict: unverifiable
  - id: regression-table-5
    where: Table 5
    claim: The Bayes factors of all the simulated models are below 1.
    verdict: unverifiable
  - id: regression-not-bessel
    where: Abstract, sections 8.3 and 9
    claim: A Bayes factor below 1 shows that the sample does not come from a Bessel population.
    verdict: refuted
    words: the sample was drawn from a population that does not belong to a generalized modified Bessel population
  conclusions:
  - id: regression-theta-error
    where: Section 9
    claim: Raising one shape parameter of the error law lowers the mean squared error of the estimate of θ.
    verdict: confirmed
    basis: reconstructed
    words: as the value of the parameter … increases, we get the smaller value of the criterion MSE for the matrix
      estimator θ
  - id: regression-sigma-error
    where: Section 9
    claim: Lowering the shape parameter that helps the estimate of θ improves the estimate of Σ.
    verdict: unverifiable
    words: with its decrease, we get the best Bayesian estimator for Σ
  - id: regression-other-losses
    where: Section 9
    claim: The estimates can also be made under other losses.
    verdict: confirmed
    basis: reconstructed
    words: under different loss functions
