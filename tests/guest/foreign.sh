# shellcheck shell=bash
# Makes arm64 systems on a host that cannot run their programs. Packages are only unpacked, and the little that
# their scripts must do for the tests is done here.

# shellcheck source=tests/guest/image.sh
source "$(dirname "${BASH_SOURCE[0]}")/image.sh"

# unpack SUITE FOLDER PACKAGE...
unpack() {
  local packages=("${@:3}")
  # shellcheck disable=SC2016  # the hook's shell expands these
  bootstrap "$1" "$2" --variant=extract --architectures=arm64 "${packages[@]/#/--include=}" \
    --setup-hook='for name in bin sbin lib; do mkdir -p "$1/usr/$name"; ln -s "usr/$name" "$1/$name"; done'
}

# make_sysroot FOLDER PACKAGE... The folder exists only once it is whole.
make_sysroot() {
  local draft=$1.part link
  unpack bookworm "$draft" libc6-dev "${@:2}" || return
  # The linker would follow an absolute link to the host's file.
  while IFS= read -rd '' link; do
    ln -sfnr "$draft$(readlink "$link")" "$link" || return
  done < <(find "$draft/usr/lib" -lname '/*' -print0)
  mv "$draft" "$1"
}

# make_foreign_disk FOLDER PACKAGE...
make_foreign_disk() {
  local root=$1/root
  unpack bookworm "$root" '?essential' "$system_packages" "${@:2}" &&
    cp "$root/usr/share/base-passwd/passwd.master" "$root/etc/passwd" &&
    cp "$root/usr/share/base-passwd/group.master" "$root/etc/group" &&
    cp "$root/usr/share/libc-bin/nsswitch.conf" "$root/etc/" &&
    systemd-sysusers --root="$root" &>/dev/null &&
    systemd-id128 new >"$root/etc/machine-id" &&
    # Bytecode is the same on every processor, and the host's Python is the guest's.
    /usr/bin/python3 -m compileall -qq -s "$root" -p / "$root"/usr/lib/python3{.11,/dist-packages} &&
    await_payload "$root" &&
    make_disk "$root" "$1" &&
    rm -rf --one-file-system "$root"
}

# make_foreign_kernel FOLDER SUITE PACKAGE. The initrd exists only once it is whole.
make_foreign_kernel() {
  local root=$1/root initrd=$1/root/initrd version module number=10
  unpack "$2" "$root" "$3" busybox-static &&
    cp "$root"/boot/vmlinuz-* "$1/kernel" &&
    version=$(basename "$root"/lib/modules/*) &&
    depmod --basedir "$root" "$version" &&
    mkdir -p "$initrd"/{dev,modules,root} &&
    cp "$root/bin/busybox" "$repo/tests/guest/init" "$initrd" || return
  for module in $(modprobe --dirname "$root" --set-version "$version" --show-depends --all virtio_pci virtio_blk \
    crc32c_generic ext4 | awk '$1 == "insmod" && !seen[$2]++ { print $2 }'); do
    number=$((number + 1)) # they are loaded in the order of their names
    xz --decompress --force --stdout "$module" >"$initrd/modules/$number" || return
  done
  (cd "$initrd" && find . | cpio --quiet --create --format=newc) >"$1/initrd.part" &&
    rm -rf --one-file-system "$root" &&
    mv "$1/initrd.part" "$1/initrd"
}
