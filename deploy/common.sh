# shellcheck shell=bash
# Functions shared by the scripts that install, build and test.

repo=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/..")

# Whom the work is for: under `sudo SCRIPT` too, the build and the workspace belong to the ordinary user.
# In a container, a uid may have no name.
if ((EUID == 0)); then invoking_user=${SUDO_USER:-root}; else invoking_user=$EUID; fi
invoking_home=$(getent passwd "$invoking_user" | cut -d: -f6) || true
((EUID == 0)) || invoking_home=${HOME:-$invoking_home}

fail() {
  echo "$0: $*" >&2
  exit 2
}

as_root() {
  if ((EUID == 0)); then
    "$@"
  else
    command -v sudo >/dev/null || fail "this needs root; install sudo, or run it as root"
    sudo -- "$@"
  fi
}

# sudo resets the environment, but the tests need the user's node and settings.
as_root_with_settings() {
  local name settings=("PATH=$PATH:/usr/sbin:/sbin" PYTHONDONTWRITEBYTECODE=1)
  for name in "${!JUDGED_TEST_@}" "${!JUDGED_GUEST_@}"; do settings+=("$name=${!name}"); done
  as_root env "${settings[@]}" "$@"
}

as_user() {
  if ((EUID == 0)) && [[ $invoking_user != root ]]; then
    HOME=$invoking_home setpriv --reuid="$invoking_user" --regid="$(id -g "$invoking_user")" --init-groups -- "$@"
  else
    "$@"
  fi
}

# parallel_jobs GIGABYTES: one job for each core, if the memory holds that many. A compiler takes up to 1.5 GB.
parallel_jobs() {
  local cores fit
  cores=$(nproc)
  fit=$(awk -v each="$1" '/^MemAvailable:/ { print int($2 / 1048576 / each) }' /proc/meminfo)
  echo $((fit < 1 ? 1 : fit < cores ? fit : cores))
}

# configure [CMAKE OPTION...]. The variable, unlike -G, leaves an existing build's generator alone.
configure() { configure_in build "$@"; }

configure_in() {
  as_user env CMAKE_GENERATOR=Ninja cmake -S "$repo" -B "$repo/$1" --log-level=WARNING "${@:2}"
}

build() {
  configure "$@" && as_user cmake --build "$repo/build" --parallel "$(parallel_jobs 1.5)"
}

# build_sanitized address|thread|quick [TARGET...], in a folder such as build-address.
build_sanitized() {
  local folder=$repo/build-$1 sanitizers optimisation=-O1
  case $1 in
    address) sanitizers=address,undefined,fuzzer-no-link ;;
    thread) sanitizers=thread ;;
    quick) sanitizers=address,undefined optimisation=-O0 ;; # compiles three times as fast
  esac
  shift
  as_user env CMAKE_GENERATOR=Ninja CXX=clang++ cmake -S "$repo" -B "$folder" --log-level=WARNING \
    -DJUDGED_SANITIZE="$sanitizers" -DCMAKE_BUILD_TYPE=Sanitize -DCMAKE_CXX_FLAGS_SANITIZE="$optimisation" \
    -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld &&
    as_user cmake --build "$folder" --parallel "$(parallel_jobs 1.5)" --target "${@:-all}"
}
