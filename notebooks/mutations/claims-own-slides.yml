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
