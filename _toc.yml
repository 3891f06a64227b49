format: jb-book
# book/index.md is staged at the top of the site. Each part's `differences` page is generated from its ledger.
root: index
parts:
  - caption: Start here
    chapters:
      - file: book/scoreboard
      - file: book/primer
      - file: book/notation
  - caption: The four papers
    chapters:
      - file: book/parts/pareto
        sections:
          - file: notebooks/pareto/introduction
          - file: notebooks/pareto/model
          - file: notebooks/pareto/reference_priors
          - file: notebooks/pareto/matching_priors
          - file: notebooks/pareto/propriety
          - file: notebooks/pareto/coverage
          - file: notebooks/pareto/coverage_map
          - file: notebooks/pareto/small_samples
          - file: notebooks/pareto/censoring
          - file: notebooks/pareto/any_tail
          - file: notebooks/pareto/in_practice
          - file: notebooks/pareto/differences
      - file: book/parts/errorfn
        sections:
          - file: notebooks/errorfn/introduction
          - file: notebooks/errorfn/model
          - file: notebooks/errorfn/uniform
          - file: notebooks/errorfn/jeffreys
          - file: notebooks/errorfn/maxwell
          - file: notebooks/errorfn/rayleigh
          - file: notebooks/errorfn/chi
          - file: notebooks/errorfn/half_normal
          - file: notebooks/errorfn/intervals
          - file: notebooks/errorfn/simulation
          - file: notebooks/errorfn/conclusions
          - file: notebooks/errorfn/extensions
          - file: notebooks/errorfn/in_practice
          - file: notebooks/errorfn/differences
      - file: book/parts/regression
        sections:
          - file: notebooks/regression/introduction
          - file: notebooks/regression/model
          - file: notebooks/regression/kernels
          - file: notebooks/regression/bandwidth
          - file: notebooks/regression/posterior
          - file: notebooks/regression/bayes_factor
          - file: notebooks/regression/prediction
          - file: notebooks/regression/simulation
          - file: notebooks/regression/conclusions
          - file: notebooks/regression/working_model
          - file: notebooks/regression/study
          - file: notebooks/regression/in_practice
          - file: notebooks/regression/differences
      - file: book/parts/mutations
        sections:
          - file: notebooks/mutations/microarrays
          - file: notebooks/mutations/discrete
          - file: notebooks/mutations/designs
          - file: notebooks/mutations/variation
          - file: notebooks/mutations/models
          - file: notebooks/mutations/results
          - file: notebooks/mutations/conclusions
          - file: notebooks/mutations/safe_fdr
          - file: notebooks/mutations/fdr_in_practice
          - file: notebooks/mutations/caller
          - file: notebooks/mutations/in_practice
          - file: notebooks/mutations/differences
  - caption: Your turn
    chapters:
      - file: book/parts/audit
        sections:
          - file: notebooks/audit/tutorial
          - file: notebooks/audit/trial
  - caption: Manual
    chapters:
      - file: book/manual/install
      - file: book/manual/regenerate
      - file: book/manual/your_data
        sections:
          - file: book/manual/lomax
          - file: book/manual/errorfn
          - file: book/manual/regress
          - file: book/manual/fdr
          - file: book/manual/call
          - file: book/manual/caller_accuracy
      - file: book/manual/audit
      - file: book/manual/limits
      - file: book/manual/speed
      - file: book/manual/api
        sections:
          - file: book/manual/api/lomax
          - file: book/manual/api/errorfn
          - file: book/manual/api/regression
          - file: book/manual/api/fdr
          - file: book/manual/api/mutations
          - file: book/manual/api/audit
          - file: book/manual/api/simulate
          - file: book/manual/api/data
          - file: book/manual/api/book
      - file: book/manual/architecture
      - file: book/manual/extending
      - file: book/manual/credits
      - file: book/bibliography
