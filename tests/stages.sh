# shellcheck shell=bash
# Runs named stages, goes on after a failure, and sums up with how long each took.

stage_lines=()
stages_failed=0

# stage NAME COMMAND... Bash suspends `set -e` in COMMAND, so a function must chain its steps with &&.
stage() {
  local name=$1 started=$SECONDS outcome=ok
  shift
  printf '\n== %s\n' "$name"
  if ! "$@"; then
    outcome=FAILED
    stages_failed=1
  fi
  stage_lines+=("$(printf '%-24s %5d s  %s' "$name" $((SECONDS - started)) "$outcome")")
}

# A stage that the later ones cannot do without.
required_stage() {
  stage "$@"
  ((stages_failed == 0)) || summarise_stages || exit
}

skip_stage() {
  [[ ${JUDGED_TEST_STRICT:-} != 1 ]] || stages_failed=1
  stage_lines+=("$(printf '%-24s %5s    SKIPPED: %s' "$1" - "$2")")
}

summarise_stages() {
  printf '\n== %s took %d s\n' "$0" "$SECONDS"
  printf '%s\n' "${stage_lines[@]}"
  return "$stages_failed"
}
