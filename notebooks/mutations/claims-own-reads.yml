paper: This book
chapters:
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
    - id: mutations-practice-depth
      where: The caller in practice
      claim: In simulated deep sequencing, at most a tenth of the calls are false, averaged over depths from 1,000 to 100,000 and variant fractions from 0.1% to 2.5%, and 95% of the variants are found that have 50 reads and at least 0.5%.
      verdict: confirmed
