paper: This book
chapters:
  caller:
    - id: mutations-caller-likelihood
      where: A caller for real data
      claim: Laplace's approximation centred on the mode is within 0.05 of the logit-normal binomial's log likelihood, at depths from 30 to three million and logit variances up to 1.
      verdict: confirmed
    - id: mutations-caller-deterministic
      where: A caller for real data
      claim: The caller gives exactly the same answer when the rows of its input are shuffled.
      verdict: confirmed
    - id: mutations-caller-slides
      where: A caller for real data
      claim: Over simulated flaws of real sequencing, the caller makes fewer than half as many errors as the slides' model.
      verdict: confirmed
    - id: mutations-caller-parts
      where: A caller for real data
      claim: Each of the caller's corrections for noisy sites, bias by context, level and region, shared noise, one-strand artefacts, one-strand coverage and candidate lists removes errors on data with that flaw.
      verdict: confirmed
    - id: mutations-caller-virus-fdr
      where: A caller for real data
      claim: In the simulated virus design with noise σ up to 0.5, at most 10% of the caller's calls are false.
      verdict: confirmed
    - id: mutations-caller-virus-null
      where: A caller for real data
      claim: In the simulated virus design with no variants and noise σ up to 0.5, at most 5% of runs make any call.
      verdict: confirmed
    - id: mutations-caller-ordinary-depth
      where: A caller for real data
      claim: At depth 100 the caller finds at least 90% of variants of fraction 0.25 with at most 10% false calls, both from every position and from a list of candidate sites.
      verdict: confirmed
    - id: mutations-caller-interval
      where: A caller for real data
      claim: The 95% interval for a variant's fraction covers the true fraction at least 93% of the time.
      verdict: confirmed
