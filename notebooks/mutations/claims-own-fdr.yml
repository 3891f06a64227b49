paper: This book
chapters:
  safe_fdr:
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
  fdr_in_practice:
    - id: mutations-fdr-golub-tail-areas
      where: Leukaemia genes
      claim: The local rates of the called genes add up, within a tenth, to the false calls that the null's tail areas predict.
      verdict: confirmed
