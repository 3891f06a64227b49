format: jb-book
root: index # book/index.md
chapters:
  - file: notebooks/coins/fairness
  - file: book/scoreboard
