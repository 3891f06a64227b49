paper: This book
chapters:
  microarrays:
    - id: mutations-golub-two-nulls
      where: Empirical Bayes for microarrays
      claim: The theoretical null finds about 900 Golub genes, and the empirical null almost none.
      verdict: confirmed
    - id: mutations-golub-width-is-real
      where: Empirical Bayes for microarrays
      claim: The Golub scores are spread more widely than correlation between genes can explain.
      verdict: confirmed
  discrete:
    - id: mutations-randomized-mixed-depths
      where: P-values for counts
      claim: Randomized p-values from each count's own null law stay uniform when depths differ, and those from the ordered p-values do not.
      verdict: confirmed
    - id: mutations-randomizing-cost
      where: P-values for counts
      claim: Randomizing never loses power, but with small counts two analysts of the same data often disagree.
      verdict: confirmed
  designs:
    - id: mutations-simulators
      where: Two experiments
      claim: Our simulated viruses and tumours follow the slides' models, with the rates, depths and mutations that we state.
      verdict: confirmed
  models:
    - id: mutations-fit-is-maximum
      where: The virus model and the tumour model
      claim: Our estimates of a sample's bias and noise maximise the likelihood of the slides' model.
      verdict: confirmed
    - id: mutations-genotype-needed
      where: The virus model and the tumour model
      claim: The tumour model must allow for the normal's genotype, or it takes inherited variants for changes.
      verdict: confirmed
  results:
    - id: mutations-virus-calls
      where: Calling the mutations
      claim: On data from its own model, the slides' virus analysis keeps its false discovery rate below 20%, and finds most mutations when the noise is low.
      verdict: confirmed
    - id: mutations-heavy-tails-mislead
      where: Calling the mutations
      claim: When the noise has heavy tails, the slides' virus analysis often calls mutations in samples that have none.
      verdict: confirmed
    - id: mutations-calling-rule
      where: Calling the mutations
      claim: With our correction to Δ, the rule of slide 37 finds most changes in a simulated tumour and makes few false calls, even under heavy-tailed noise.
      verdict: confirmed
  safe_fdr:
    - id: mutations-fdr-correlation
      where: A safe local fdr
      claim: Between random halves of the ALL patients, the width and the skewness of the z-scores vary more than they would for independent genes.
      verdict: confirmed
    - id: mutations-fdr-split-normal
      where: A safe local fdr
      claim: In the lopsided splits, a normal null leaves far more scores in one tail than in the other, and a split normal removes most of that imbalance.
      verdict: confirmed
    - id: mutations-fdr-recovery
      where: A safe local fdr
      claim: On 100,000 evenly spaced scores the fit recovers the null, the densities and the local fdr.
      verdict: confirmed
    - id: mutations-fdr-real-noise
      where: A safe local fdr
      claim: Of random splits of the ALL patients, at most 8% get any call, and at most 1% get 20 or more, from scores or from p-values.
      verdict: confirmed
    - id: mutations-fdr-real-power
      where: A safe local fdr
      claim: With 3% of the t statistics in such splits moved by 4, the false discovery rate is at most 5% and the power at least 60%.
      verdict: confirmed
    - id: mutations-fdr-no-signal
      where: A safe local fdr
      claim: On 3,000 scores of pure noise, the default local fdr makes any call below 0.2 in at most 2% of data sets.
      verdict: confirmed
    - id: mutations-fdr-controlled
      where: A safe local fdr
      claim: Calls at a local fdr below 0.2 have a false discovery rate of at most 8% under a standard, widened or shifted null, with one-sided, sparse, dense or spread-out signal.
      verdict: confirmed
    - id: mutations-fdr-power
      where: A safe local fdr
      claim: With 3,000 scores the default finds at least 85% as many effects as an oracle that knows the true densities, and at least 40% of the effects when 5% of the scores sit at ±3.
      verdict: confirmed
    - id: mutations-fdr-any-size
      where: A safe local fdr
      claim: The same default keeps the false discovery rate within 8% from 200 scores to a million.
      verdict: confirmed
    - id: mutations-fdr-widened-null
      where: A safe local fdr
      claim: When the scores are 1.3 times as wide as it assumes, Benjamini–Hochberg at 5% has a false discovery rate above 20%.
      verdict: confirmed
    - id: mutations-fdr-calibrated
      where: A safe local fdr
      claim: Among tests given a local fdr below 0.5, the share that are null does not exceed the stated rate by more than 0.03, in any band of width 0.1.
      verdict: confirmed
    - id: mutations-fdr-interval
      where: A safe local fdr
      claim: The 95% interval for the false share of a list of calls covers at least 95% of the time.
      verdict: confirmed
  fdr_in_practice:
    - id: mutations-fdr-heavy-tails
      where: Leukaemia genes
      claim: Taken as z-scores, the t statistics of the Golub genes get calls, with a caution that names a t law; once converted they get none.
      verdict: confirmed
    - id: mutations-fdr-recipe
      where: Leukaemia genes
      claim: The manual's recipe, followed with SciPy's densities, gives the library's local fdr, null share and null moments.
      verdict: confirmed
    - id: mutations-fdr-figures
      where: Leukaemia genes
      claim: The slopes of the null's log density, the interval for the false share, the roughness of repeated rows and the counts in the notes agree with SciPy.
      verdict: confirmed
    - id: mutations-fdr-golub-tail-areas
      where: Leukaemia genes
      claim: The local rates of the called genes add up, within a tenth, to the false calls that the null's tail areas predict.
      verdict: confirmed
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
  in_practice:
    - id: mutations-practice-somatic
      where: The caller in practice
      claim: From allele depths alone, the caller calls only sites that the bundled tumour's VCF file flags as somatic, and every flagged site where Fisher's exact test tells tumour from normal at the 1% level.
      verdict: confirmed
    - id: mutations-practice-imbalance
      where: The caller in practice
      claim: The caller's q-values of allelic imbalance are those of Woolf's test, with the stated noise between libraries and the Benjamini–Hochberg adjustment.
      verdict: confirmed
    - id: mutations-practice-split-normal
      where: The caller in practice
      claim: When the reads of one real normal sample are dealt at random into a "tumour" and a "normal", at most one split in 20 has a site labelled somatic, and likewise imbalanced.
      verdict: confirmed
    - id: mutations-practice-steps
      where: The caller in practice
      claim: The caller's expected rates, likelihoods, weights, local fdrs and intervals can be computed again with SciPy and plain sums.
      verdict: confirmed
    - id: mutations-practice-simulator
      where: The caller in practice
      claim: The simulator's error rates, noise, drift, variants and artefacts have the stated sizes.
      verdict: confirmed
    - id: mutations-practice-depth
      where: The caller in practice
      claim: In simulated deep sequencing, at most a tenth of the calls are false, averaged over depths from 1,000 to 100,000 and variant fractions from 0.1% to 2.5%, and 95% of the variants are found that have 50 reads and at least 0.5%.
      verdict: confirmed
