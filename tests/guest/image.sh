# shellcheck shell=bash
# Makes a Debian system in a folder, and a guest's kernel, initrd and disk from that.
#
#   JUDGED_GUEST_CACHE  where systems and images are kept (default: ~/.cache/judged-guest)

# shellcheck source=deploy/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../deploy/common.sh"

guest_cache=${JUDGED_GUEST_CACHE:-$HOME/.cache/judged-guest}
system_packages="systemd systemd-sysv udev dbus kmod sudo passwd"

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

# bootstrap SUITE FOLDER MMDEBSTRAP-OPTION...
bootstrap() {
  local suite=$1 folder=$2 sources
  shift 2
  ((EUID == 0)) || fail "making a system needs root; run it with sudo"
  command -v mmdebstrap >/dev/null || fail "mmdebstrap is missing; run deploy/install-dependencies guest"
  sources=$(apt_sources "$suite") || fail "apt lists no Debian source; this needs a Debian host (or apt-get update)"
  echo "Making Debian $suite in $folder" >&2
  rm -rf --one-file-system "$folder"
  # Its own mount namespace, so that an interrupted build leaves nothing mounted in the cache.
  unshare --mount mmdebstrap --mode=root "$@" "$suite" "$folder" - <<<"$sources" >"$folder.log" 2>&1 ||
    fail "mmdebstrap failed; $folder.log ends with:"$'\n'"$(tail "$folder.log")"
}

# await_payload ROOT
await_payload() {
  cp "$repo/tests/guest/payload.service" "$1/etc/systemd/system/" &&
    ln -s /dev/null "$1/etc/systemd/system/redis-server.service" && # a test starts its own
    echo guest >"$1/etc/hostname" &&
    echo '127.0.0.1 localhost guest' >"$1/etc/hosts" &&
    mkdir "$1/payload"
}

# make_system SUITE ROOT [PACKAGE...]: a system that boots and runs its payload. ROOT exists only once it is whole.
make_system() {
  local suite=$1 root=$2 draft=$2.part
  shift 2
  rm -rf --one-file-system "$root"
  bootstrap "$suite" "$draft" --variant=apt --include="linux-image-cloud-amd64 $system_packages $*" \
    --dpkgopt=force-unsafe-io \
    --dpkgopt='path-exclude=/usr/share/doc/*' \
    --dpkgopt='path-exclude=/usr/share/locale/*/*' &&
    rm "$draft/etc/dpkg/dpkg.cfg.d/99mmdebstrap" &&
    await_payload "$draft" &&
    mv "$draft" "$root"
}

# make_disk ROOT FOLDER. The disk exists only once it is whole.
make_disk() {
  mke2fs -q -F -t ext4 -d "$1" "$2/disk.part" 6G >&2 && mv "$2/disk.part" "$2/disk"
}

# make_image ROOT FOLDER
make_image() {
  cp "$1"/boot/vmlinuz-* "$2/kernel" &&
    cp "$1"/boot/initrd.img-* "$2/initrd" &&
    make_disk "$1" "$2"
}
