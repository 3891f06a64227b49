paper: Somebody (2000)
chapters:
  fairness:
    - id: coins-fair
      where: Table 1
      claim: The coin lands heads half of the time.
      verdict: confirmed
