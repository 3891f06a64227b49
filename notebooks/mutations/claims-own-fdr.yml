paper: This book
chapters:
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
