# Shared by the scripts, which source it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
support=$root/scripts/support
# The independent reader and writer of bags.
rosbags=rosbags==0.11.11

say() { printf '%s\n' "$*" >&2; }

die() {
  say "error: $*"
  exit 2
}

# Installs those of the named Debian packages that are missing.
need_packages() {
  local package missing=() as_root=()
  if ! command -v dpkg-query >/dev/null; then
    say "This is not Debian or Ubuntu; assuming that the equivalents of these are installed: $*"
    return
  fi
  for package; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  say "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends -o DPkg::Lock::Timeout=300 "${missing[@]}" >&2
}

# Installs what the tests on real DDS need, and sets `live_pytest` to the command that runs them.
need_live_tests() {
  need_packages iproute2 util-linux mount libfaketime
  "$root/scripts/with-ros" python3 -c 'import pytest' || need_packages python3-pytest
  live_pytest=("$root/scripts/with-ros" "$support/isolated" python3 -m pytest)
}

# need_cargo_tool NAME VERSION: builds it under target/ unless it is on the PATH, unoptimised.
need_cargo_tool() {
  PATH=$root/target/tools/bin:$PATH
  command -v "$1" >/dev/null && return
  say "Installing $1 $2"
  CARGO_PROFILE_DEV_OPT_LEVEL=0 CARGO_PROFILE_DEV_DEBUG=false \
    cargo install --quiet --locked --debug --root "$root/target/tools" "$1@$2"
}

# make_venv PYTHON FOLDER PIP_ARGUMENT...: a new virtual environment with these packages.
make_venv() {
  "$1" -c 'import ensurepip' 2>/dev/null || need_packages python3-venv
  "$1" -m venv --clear "$2"
  "$2/bin/python" -m pip install --quiet --disable-pip-version-check "${@:3}" >&2
}

# unless_done STAMP KEY COMMAND...: runs the command unless it last succeeded with the same key.
unless_done() {
  [[ -f $1 && $(<"$1") == "$2" ]] && return
  rm -f "$1"
  "${@:3}"
  printf '%s\n' "$2" >"$1"
}

# bag_benchmark SCRIPT ARGUMENT...: runs a benchmark of the release build, with rosbags and OpenCV.
bag_benchmark() {
  local venv=$root/target/bench-replay-venv packages=(opencv-python-headless==5.1.0.95 "$rosbags")
  need_packages time
  mkdir -p "$root/target"
  unless_done "$venv.done" "$root ${packages[*]}" make_venv python3 "$venv" "${packages[@]}"
  cargo build --quiet --release --package safety-cli
  exec "$venv/bin/python" "$support/$1" "${@:2}"
}
