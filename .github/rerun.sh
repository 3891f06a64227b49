#!/usr/bin/env bash
# Build the book with a dispatched run's inputs, and put its comparison with the default build in the job summary.
set -euo pipefail
# A setting ends where the next NAME= begins, so its value may hold spaces.
mapfile -t settings < <(sed -E 's|[[:space:]]+([[:alpha:]][[:alnum:]_./]*=)|\n\1|g' <<<"$PARAMETERS" | grep '[^[:space:]]')
options=(--profile "$PROFILE")
for setting in ${REPLICATIONS:+"replications=$REPLICATIONS"} ${SEED:+"seed=$SEED"} "${settings[@]}"; do
  options+=(-p "$setting")
done
.venv/bin/calibayes build --out _build/rerun "${options[@]}"
echo "## Against the default run" >>"$GITHUB_STEP_SUMMARY"
# Other parameters may well give other figures, which is a finding and no failure.
.venv/bin/calibayes compare _build _build/rerun >>"$GITHUB_STEP_SUMMARY" 2>&1 || true
