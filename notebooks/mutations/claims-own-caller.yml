paper: This book
chapters:
  caller:
    - id: mutations-caller-likelihood
      where: A caller for real data
      claim: Laplace's expansion about the mode is within 0.005 of the logit-normal binomial's log likelihood, at depths from 30 to three million and logit variances up to 1.
      verdict: confirmed
    - id: mutations-caller-deterministic
      where: A caller for real data
      claim: The caller gives exactly the same answer when the rows of its input are shuffled.
      verdict: confirmed
    - id: mutations-caller-slides
      where: A caller for real data
      claim: Over simulated flaws of real sequencing, the caller makes fewer than half as many errors as the slides' model.
      verdict: confirmed
    - id: mutations-caller-weights
      where: A caller for real data
      claim: The interior-point method finds the same mixture weights as a general optimiser.
      verdict: confirmed
    - id: mutations-caller-expected
      where: A caller for real data
      claim: Over simulated flaws of real sequencing, the caller makes at most twice as many false calls as it expects, and finds three quarters of the variants.
      verdict: confirmed
    - id: mutations-caller-plain
      where: A caller for real data
      claim: An allele with a fifth of 100 reads, on both strands, that the control has under 1% of is called however noisy the other sites are.
      verdict: confirmed
    - id: mutations-caller-replicates
      where: A caller for real data
      claim: Among copying errors of their own size, a second library of the test lets the caller find at least 90% of the variants, more than one library does.
      verdict: confirmed
    - id: mutations-caller-tumor-in-normal
      where: A caller for real data
      claim: The caller estimates the tumour's share of the normal, and finds at least 90% of clear somatic variants when it is 10%, and 75% when it is 20%.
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
      claim: The 95% interval for a variant's fraction misses the true fraction on each side between 1.5% and 3.5% of the time.
      verdict: confirmed
