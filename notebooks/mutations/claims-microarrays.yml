paper: Klaus (2012)
chapters:
  microarrays:
    - id: mutations-normalise-first
      where: Slide 5
      claim: The data are normalised before the genes are scored.
      verdict: confirmed
      basis: reconstructed
    - id: mutations-golub-sizes
      where: Slide 7
      claim: The Golub data have 3,051 genes in 38 samples, 27 ALL and 11 AML.
      verdict: confirmed
    - id: mutations-number-of-groups
      where: Slide 8
      claim: Differential expression compares k ≤ 2 groups.
      verdict: confirmed
    - id: mutations-four-scores
      where: Slide 8
      claim: The fold change and the t, moderated t and Wilcoxon scores each rank genes by differential expression.
      verdict: confirmed
    - id: mutations-two-tests
      where: Slide 9
      claim: Two tests at 5% both avoid a false rejection with probability 0.9025.
      verdict: confirmed
    - id: mutations-leading-genes
      where: Slide 10
      claim: Ranked by t-score, the Golub genes begin with eight named ones, from C-myb to SPTAN1.
      verdict: confirmed
    - id: mutations-golub-figures
      where: Slides 6, 11 to 13 and 15
      claim: The figures show the Golub data, their scores, p-values and local false discovery rates.
      verdict: unverifiable
    - id: mutations-null-width
      where: Slide 12
      claim: The null t-scores of the Golub genes follow N(0, 0.6²).
      verdict: unverifiable
    - id: mutations-uniform-pvalues
      where: Slide 12
      claim: The p-value 2 − 2F₀(|x|) is uniform when the score x follows the null law F₀.
      verdict: confirmed
    - id: mutations-peak-shows-signal
      where: Slide 13
      claim: A peak at 1 in a histogram of p-values shows that there is signal.
      verdict: erratum
      words: There is a peak at 1, ⇒ a "signal" is present
    - id: mutations-peak-is-artefact
      where: Slide 13
      claim: A peak at 1 in a histogram of p-values can be a technical artefact.
      verdict: confirmed
    - id: mutations-local-fdr
      where: Slide 14
      claim: The local false discovery rate of a p-value is the share of nulls divided by the density of all p-values there.
      verdict: confirmed
