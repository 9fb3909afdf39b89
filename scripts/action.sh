#!/usr/bin/env bash
# What action.yml runs. Its inputs come as variables, so that none of them is read as shell code here.
set -euo pipefail

if ! command -v decodebench >/dev/null; then
  # CI=true would make every warning of the runner's compiler an error.
  CI='' "$(dirname "${BASH_SOURCE[0]}")/../dev" install "$RUNNER_TEMP/decodebench"
  PATH=$RUNNER_TEMP/decodebench/bin:$PATH
fi

# actions/checkout fetches one commit, unless it is told otherwise.
if [[ -z ${RACE_REVISIONS:-} ]] && ! git rev-parse --verify --quiet HEAD^ >/dev/null; then
  git fetch --quiet --no-tags --depth=2 origin "$(git rev-parse HEAD)"
fi
words=(--revisions "${RACE_REVISIONS:-HEAD^..HEAD}")
if [[ -n ${RACE_BUILD:-} ]]; then words+=(--build "$RACE_BUILD"); fi
read -ra gates <<<"${RACE_FAIL_ON:-}"
for gate in "${gates[@]}"; do words+=(--fail-on "$gate"); done

results=$(mktemp -d -p "$RUNNER_TEMP")
xargs --no-run-if-empty printf '%s\0' <<<"${RACE_ARGUMENTS:-}" >"$results/arguments"
mapfile -d '' more <"$results/arguments"

status=0
decodebench race "${words[@]}" "${more[@]}" --db "$results/store.db" -o "$results/summary.md" -- "$RACE_RUN" || status=$?
if [[ -f $results/summary.md ]]; then
  decodebench report --db "$results/store.db" -o "$results/report.html"
  echo "report=$results/report.html" >>"$GITHUB_OUTPUT"
else
  echo "**decodebench could not run its race.** The job's log says why." >"$results/summary.md"
fi
cat "$results/summary.md" >>"$GITHUB_STEP_SUMMARY"
echo "summary=$results/summary.md" >>"$GITHUB_OUTPUT"
exit "$status"
