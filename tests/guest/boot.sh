# shellcheck shell=bash
# Runs pytest in a guest.
#
#   JUDGED_GUEST_TIMEOUT  seconds before the guest is stopped (default: 1800)

# shellcheck source=deploy/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../deploy/common.sh"

emulator=(qemu-system-x86_64 -cpu 'qemu64,+rdrand')
serial_device=isa-serial

# emulate_arm64 PROCESSOR. Choose one without pointer authentication, which is slow to emulate.
emulate_arm64() {
  emulator=(qemu-system-aarch64 -machine virt -cpu "$1")
  serial_device=pci-serial
}

# pack_payload FOLDER PROGRAMS PACKAGE PYTEST-ARGUMENT... PACKAGE may be empty.
pack_payload() {
  local folder=$1 payload=$1/payload programs=$2 package=$3 unguarded=$2/../tests/unguarded-launcher
  shift 3
  mkdir -p "$payload/build" &&
    cp -rL "$programs" "$payload/build/bin" &&
    cp -rL "$programs/../lib" "$payload/build/lib" &&
    { [[ -z $package ]] || cp "$package" "$payload/judged.deb"; } &&
    { [[ ! -f $unguarded ]] || install -D -t "$payload/build/tests" "$unguarded"; } &&
    tar -C "$repo" -c --exclude=node_modules --exclude=__pycache__ \
      config deploy problems runtimes tests pytest.ini | tar -C "$payload" -x &&
    cp "$repo/tests/guest/inside" "$payload/run" &&
    printf '%s\0' --color=no --durations=5 "$@" >"$payload/arguments" &&
    printf '%s\0' "JUDGED_TEST_HEAVY=${JUDGED_TEST_HEAVY:-}" "JUDGED_TEST_ISOLATION=${JUDGED_TEST_ISOLATION:-full}" \
      >"$payload/settings" &&
    tar -C "$payload" -cf "$folder/payload.tar" --owner=0 --group=0 --mode=go+rX .
}

# boot FOLDER IMAGE replaces its shell. The serial ports carry the console, the tests' output and their status.
boot() {
  local folder=$1 image=$2 kernel_options=(root=/dev/vda rw console=ttyS0 panic=-1 mitigations=off no_timer_check
    cgroup_no_v1=all systemd.wants=payload.service)
  # QEMU reuses translated code only at the same address. It also emulates a newer processor's string
  # instructions byte by byte.
  kernel_options+=(norandmaps init_on_alloc=0 cryptomgr.notests)
  exec timeout --foreground "${JUDGED_GUEST_TIMEOUT:-1800}" "${emulator[@]}" -accel tcg \
    -smp 2 -m 3G -nodefaults -display none -no-reboot -kernel "$image/kernel" -initrd "$image/initrd" \
    -append "${kernel_options[*]}" -drive "file=$image/disk,format=raw,if=virtio,snapshot=on" \
    -drive "file=$folder/payload.tar,format=raw,if=virtio,readonly=on" \
    -chardev "file,id=console,path=$folder/console" -device "$serial_device,chardev=console" \
    -chardev stdio,id=output -device "$serial_device,chardev=output" \
    -chardev "file,id=status,path=$folder/status" -device "$serial_device,chardev=status" </dev/null
}

# has_started FOLDER PID waits for the guest to reach its payload.
has_started() {
  for _ in {1..300}; do
    [[ ! -s $1/status ]] || return 0
    kill -0 "$2" 2>/dev/null || return 1
    sleep 1
  done
  return 1
}

# On a busy host an emulated kernel can hang as it boots, so it gets a second try. Tests never do.
boot_and_wait() {
  local guest
  for _ in 1 2; do
    boot "$@" &
    guest=$!
    if has_started "$1" "$guest"; then
      wait "$guest"
      return
    fi
    kill "$guest" 2>/dev/null
    wait "$guest"
    echo "$0: the guest did not boot; its console ended with: $(tail -n 3 "$1/console")" >&2
  done
  return 1
}

# run_guest FOLDER IMAGE PROGRAMS PACKAGE PYTEST-ARGUMENT... works in FOLDER, and returns pytest's status.
run_guest() {
  local folder=$1 image=$2 status
  shift 2
  pack_payload "$folder" "$@" || return 2
  boot_and_wait "$folder" "$image" && status=$(tr -cd 0-9 <"$folder/status") && [[ -n $status ]] &&
    return "$status"
  echo "$0: the guest crashed or passed JUDGED_GUEST_TIMEOUT; its console ended with:" >&2
  tail -n 20 "$folder/console" >&2
  return 2
}
