#!/usr/bin/env bash
# Runs the examples of one page of the manual, as a reader would, in the current folder. That folder
# must be a scratch one. pages.sh says what each page needs.
#
#   run_page.sh BUILD PYTHON PAGE --quick|--full
#
# PYTHON has PyTorch. With --full, the slow examples run too. The exit code is 77 if a tool is missing.
set -euo pipefail
shopt -s nullglob

tests=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
readonly tests source=${tests%/*} build=$1 page=$3 mode=$4 blocks=$PWD/blocks
python=$(command -v "$2" || echo "$2")
left_out=()
only_planned=()

fail() {
  printf '%s\n' "$@" >&2
  exit 1
}

# Saves each fenced block as LINE.LANGUAGE. A block's file is removed once the block is accounted for.
extract_blocks() {
  mkdir "$blocks"
  awk -v folder="$blocks" '
    /^ *```/ && file { file = ""; next }
    /^ *```/ {
      indent = index($0, "`") - 1
      language = substr($0, indent + 4)
      file = sprintf("%s/%04d.%s", folder, NR, language ? language : "text")
      next
    }
    file { print substr($0, indent + 1) >file }' "$source/$page"
}

place_of() {
  local name=${1##*/}
  echo "$page:$((10#${name%%.*}))"
}

# matches TEXT PATTERN...
matches() {
  local pattern
  for pattern in "${@:2}"; do
    # shellcheck disable=SC2053 # it is meant as a pattern
    if [[ $1 == $pattern ]]; then return 0; fi
  done
  return 1
}

skip() {
  echo "$1"
  exit 77
}

# requires WHAT COMMAND...: skips the page if the command fails. CI installs the tool, so there it fails.
requires() {
  if "${@:2}" >/dev/null 2>&1; then return; fi
  if [[ -n ${CI:-} ]]; then fail "no $1"; else skip "no $1"; fi
}

is_full() { [[ $mode == --full ]]; }

# These take patterns of commands. references_test.cpp still checks the flags and files that they name.
cannot_run() { left_out+=("$@"); }
slow() { is_full || left_out+=("$@"); }
# These commands get --dry-run.
only_plan() { only_planned+=("$@"); }

# example LANGUAGE [TEXT]: prints the remaining blocks in that language that contain the text.
example() {
  local file found=false
  for file in "$blocks"/*."$1"; do
    grep -qF -- "${2:-}" "$file" || continue
    cat "$file"
    rm "$file"
    found=true
  done
  $found || fail "$page no longer has a $1 block with '${2:-}'. Update tests/manual/pages.sh."
}

# Runs the real program, for as few samples as it allows. One replicate gives no verdict, so no gate
# depends on the clock.
decodebench() {
  local added=()
  case $1 in
    run | race) added=(--set iterations=2 --set replicates=1 --set warmup=0) ;;
    bisect) added=(--set iterations=3 --set replicates=3 --set warmup=0) ;;
    tune) added=(--trials 4 --trial-time 10ms --set iterations=3) ;;
  esac
  if matches "decodebench $*" "${only_planned[@]}"; then added=(--dry-run); fi
  command decodebench "$@" "${added[@]}"
}

# A command must succeed, unless its comment says "exit code N".
run_command() {
  local place=$1 command=$2 wanted=0 status=0
  if matches "$command" "${left_out[@]}"; then return; fi
  if [[ $command =~ \#.*exit\ code\ ([0-9]+) ]]; then wanted=${BASH_REMATCH[1]}; fi
  echo "$place: $command"
  eval "$command" </dev/null || status=$?
  ((status == wanted)) || fail "$place: this example exited with $status, not $wanted:" "$command" \
    "Mend it, or give it what it needs in tests/manual/pages.sh."
}

# Runs the remaining shell blocks, in order and in this shell.
follow() {
  local file line lines command=
  for file in "$blocks"/*.sh; do
    mapfile -t lines <"$file"
    for line in "${lines[@]}"; do
      command+=$line
      if [[ $line == *\\ || -n $(bash -n <<<"$command" 2>&1) ]]; then
        command+=$'\n' # It goes on in the next line.
      else
        run_command "$(place_of "$file")" "$command"
        command=
      fi
    done
    [[ -z $command ]] || fail "$(place_of "$file"): this is not a complete command:" "$command"
    rm "$file"
  done
}

# campaigns FLAG...: gives each remaining YAML block to `decodebench run`.
campaigns() {
  local file
  for file in "$blocks"/*.yaml; do
    mv "$file" example.yaml
    run_command "$(place_of "$file")" "decodebench run example.yaml ${*@Q}"
  done
}

# run_python SETUP CHECK: runs the remaining Python blocks as one program, between those statements.
run_python() {
  {
    echo 'import decodebench, functools'
    echo 'decodebench.race = functools.partial(decodebench.race, iterations=2, replicates=1, warmup=0)'
    echo "$1"
    example python
    echo "$2"
  } >example.py
  "$python" example.py || fail "$page: its Python examples failed in this program:" "$(cat -n example.py)"
}

# A block without a language is a diagram or some output, unless it looks like a command.
check_that_no_block_is_left() {
  local file
  for file in "$blocks"/*; do
    if [[ $file == *.text ]] && ! grep -qE '^(\$ |\./dev |pip |import |decodebench [a-z-]+( |$))' <(head -n 1 "$file"); then
      continue
    fi
    fail "$(place_of "$file"): no test runs this block. Give its language after the fence," \
      "and say how it is run in the function $recipe of tests/manual/pages.sh."
  done
}

# shellcheck source=tests/manual/stand_ins.sh
source "$tests/manual/stand_ins.sh"
# shellcheck source=tests/manual/pages.sh
source "$tests/manual/pages.sh"

extract_blocks
mkdir home
cd home
export HOME=$PWD PATH=$build/bin:$PATH PYTHONPATH=$build/lib/decodebench/python DECODEBENCH_PYTHON=$python
export PKG_CONFIG_PATH=$build/lib/pkgconfig HF_HUB_OFFLINE=1
recipe=page_$(basename "${page,,}" .md | tr - _)
if declare -F "$recipe" >/dev/null; then "$recipe"; fi
check_that_no_block_is_left
