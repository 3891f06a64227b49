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
  discrete:
    - id: mutations-discrete-not-uniform
      where: Slides 3 and 17
      claim: The p-values of sequencing counts are not uniform under the null.
      verdict: confirmed
    - id: mutations-randomized-formula
      where: Slide 18
      claim: Adding to the previous ordered p-value a uniform draw between it and the present one gives a randomized p-value.
      words: r(i) = p(i−1) + Unif(p(i−1), p(i))
      verdict: corrected
  designs:
    - id: mutations-rna-seq
      where: Title
      claim: The virus and lymphoma experiments are RNA-Seq experiments.
      verdict: unverifiable
    - id: mutations-virus-design
      where: Slide 21
      claim: Mutations in a virus sample appear as unusually large error rates.
      verdict: confirmed
      basis: reconstructed
    - id: mutations-virus-figure
      where: Slide 22
      claim: A figure illustrates the virus experiment.
      verdict: unverifiable
    - id: mutations-letters
      where: Slides 23 and 30
      claim: The count x belongs to the tumour, and y to the matched normal; seven slides later it is the other way round.
      words: a tumor (x) and a control sequence (y)
      verdict: erratum
    - id: mutations-tumour-design
      where: Slide 23
      claim: Changes in a tumour appear as differences between its error rates and those of the matched normal.
      verdict: confirmed
      basis: reconstructed
  variation:
    - id: mutations-depth-variation
      where: Slide 25
      claim: Finite depth makes an observed error rate vary binomially.
      verdict: confirmed
    - id: mutations-position-variation
      where: Slide 25
      claim: Pooling samples estimates each position's baseline error rate.
      verdict: confirmed
      basis: reconstructed
    - id: mutations-sample-variation
      where: Slide 25
      claim: Pooling positions estimates each sample's effect on the error rates.
      verdict: confirmed
      basis: reconstructed
    - id: mutations-variation-figure
      where: Slide 26
      claim: Two reference samples of the tumour data show the sources of variation.
      verdict: unverifiable
  models:
    - id: mutations-logit-normal-errors
      where: Slide 28
      claim: In the virus data, the logit error rates differ from their baselines in a way that suggests a normal law.
      verdict: unverifiable
    - id: mutations-virus-model
      where: Slide 29
      claim: A logit-normal binomial model, with a bias and a noise for each sample, can be fitted and gives p-values for the virus counts.
      verdict: confirmed
      basis: reconstructed
    - id: mutations-tumour-model
      where: Slide 30
      claim: A second logit-normal step from normal to tumour can be fitted and gives p-values for the tumour counts.
      verdict: confirmed
      basis: reconstructed
    - id: mutations-conditional-null
      where: Slide 30
      claim: The tumour model gives a null law for the tumour's count given the normal's.
      verdict: confirmed
    - id: mutations-single-depth
      where: Slides 23 and 30
      claim: The counts of a tumour and its normal are each binomial at a depth N, which we read as each sample's own.
      verdict: confirmed
  results:
    - id: mutations-virus-results
      where: Slides 32 and 33
      claim: The figures show the p-values and the discoveries for the virus data.
      verdict: unverifiable
    - id: mutations-underdispersion
      where: Slide 35
      claim: Underdispersed p-values show that the null is too wide, and an empirical null on their z-scores improves them.
      verdict: confirmed
      basis: reconstructed
    - id: mutations-pair-7
      where: Slides 35 and 36
      claim: The p-values of sample pair 7 are underdispersed, and under an empirical null are enriched near 0 and 1.
      verdict: unverifiable
    - id: mutations-logit-exaggerates
      where: Slide 36
      claim: Near 0 and 1, a difference of 0.002 between rates can be 0.25 on the logit scale.
      verdict: confirmed
    - id: mutations-effect-size
      where: Slide 37
      claim: The change Δ is the local fdr times the difference in rates, and a position is called if its fdr is below 0.1 and |Δ| above 0.25.
      words: = fdrij … A position with fdrij < 0.1 and |∆ij| > 0.25 will be called
      verdict: corrected
    - id: mutations-total-calls
      where: Slide 38
      claim: Of about 309,000 positions in the tumour data, 427 are called mutated.
      verdict: unverifiable
    - id: mutations-repeat-shares
      where: Slide 38
      claim: Repetitive regions hold 22% of the calls, against 36% in an earlier analysis.
      verdict: unverifiable
    - id: mutations-repeats-mislead
      where: Slide 38
      claim: Repetitive regions are hard to map and give many false calls.
      verdict: unverifiable
    - id: mutations-higher-power
      where: Slide 38
      claim: The method makes more calls outside repetitive regions than the earlier analysis did, which may show higher power.
      verdict: unverifiable
  conclusions:
    - id: mutations-empirical-bayes-adapts
      where: Slide 39
      claim: Empirical Bayes ideas can be adapted to sequencing counts.
      verdict: confirmed
    - id: mutations-continuous-methods
      where: Slide 39
      claim: Methods for continuous data can be applied to randomized p-values.
      verdict: confirmed
    - id: mutations-fitting-is-complicated
      where: Slide 39
      claim: Fitting the models for counts is complicated.
      verdict: confirmed
      basis: reconstructed
