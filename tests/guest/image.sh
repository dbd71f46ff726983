# shellcheck shell=bash
# Makes a Debian system in a folder, and a guest's kernel, initrd and disk from that.
#
#   JUDGED_GUEST_CACHE  where systems and images are kept (default: ~/.cache/judged-guest)

# shellcheck source=deploy/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../deploy/common.sh"

guest_cache=${JUDGED_GUEST_CACHE:-$HOME/.cache/judged-guest}

# packages_in FILE...
packages_in() {
  sed '/^#/d' "$@" | xargs
}

# claim_cache_folder NAME FILE... sets $cached to a folder that is named after the recipe in these files, and
# locks it until the script ends.
claim_cache_folder() {
  cached=$guest_cache/$1-$(cat "$repo"/tests/guest/{image.sh,payload.service} "${@:2}" | sha256sum | cut -c1-12)
  mkdir -p "$cached"
  exec 9>"$cached/lock"
  flock 9
}

# apt_sources SUITE: the Debian mirrors that this machine uses, so that for its own suite the libraries match.
apt_sources() {
  # shellcheck disable=SC2016  # apt expands these
  apt-get indextargets --format 'deb $(REPO_URI) $(CODENAME) main' \
    'Origin: Debian' 'Identifier: Packages' 'Component: main' |
    sed -nE "s/ [a-z]+(-security|-updates)? main$/ $1\\1 main/p" | sort -u | grep .
}

# make_system SUITE ROOT [PACKAGE...]: a system that boots and runs its payload. ROOT exists only once it is whole.
make_system() {
  local suite=$1 root=$2 draft=$2.part sources
  shift 2
  ((EUID == 0)) || fail "making a system needs root; run it with sudo"
  command -v mmdebstrap >/dev/null || fail "mmdebstrap is missing; run deploy/install-dependencies guest"
  sources=$(apt_sources "$suite") || fail "apt lists no Debian source; this needs a Debian host (or apt-get update)"
  echo "Making Debian $suite in $root" >&2
  rm -rf --one-file-system "$root" "$draft"
  # Its own mount namespace, so that an interrupted build leaves nothing mounted in the cache.
  unshare --mount mmdebstrap --mode=root --variant=apt \
    --include="linux-image-cloud-amd64 systemd systemd-sysv udev dbus kmod sudo passwd $*" \
    --dpkgopt=force-unsafe-io \
    --dpkgopt='path-exclude=/usr/share/doc/*' \
    --dpkgopt='path-exclude=/usr/share/locale/*/*' \
    "$suite" "$draft" - <<<"$sources" >"$root.log" 2>&1 ||
    fail "mmdebstrap failed; $root.log ends with:"$'\n'"$(tail "$root.log")"

  rm "$draft/etc/dpkg/dpkg.cfg.d/99mmdebstrap" &&
    cp "$repo/tests/guest/payload.service" "$draft/etc/systemd/system/" &&
    ln -s /dev/null "$draft/etc/systemd/system/redis-server.service" && # a test starts its own
    echo guest >"$draft/etc/hostname" &&
    echo '127.0.0.1 localhost guest' >"$draft/etc/hosts" &&
    mkdir "$draft/payload" &&
    mv "$draft" "$root"
}

# make_image ROOT FOLDER. The disk exists only once it is whole.
make_image() {
  cp "$1"/boot/vmlinuz-* "$2/kernel" &&
    cp "$1"/boot/initrd.img-* "$2/initrd" &&
    mke2fs -q -F -t ext4 -d "$1" "$2/disk.part" 6G >&2 &&
    mv "$2/disk.part" "$2/disk"
}
