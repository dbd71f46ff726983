#include "judged/doctor/process_view.hpp"

#include "tests/unit/catch.hpp"

using namespace judged;

TEST_CASE("each way to watch a run is told from a table of mounts") {
  const std::string own_proc = "proc /proc proc rw,nosuid,hidepid=invisible,subset=pid 0 0\n";
  const std::string own_run = "tmpfs /run tmpfs ro,nodev,mode=755 0 0\n";
  CHECK(seen_through(own_proc + own_run).empty());
  CHECK(seen_through("proc /proc proc rw,subset=pid 0 0\n" + own_run) == Words{"other users' processes"});
  CHECK(seen_through("proc /proc proc rw,hidepid=invisible 0 0\n" + own_run) ==
        Words{"the host's counters in /proc"});
  CHECK(seen_through(own_proc + own_run + "proc /srv/chroot/proc proc rw 0 0\n").size() == 2);
  CHECK(seen_through(own_proc + own_run + "none /mnt/any cgroup2 ro 0 0\n") == Words{"the cgroups"});
  CHECK(seen_through(own_proc + own_run + "cgroup /sys/fs/cgroup/pids cgroup rw,pids 0 0\n") ==
        Words{"the cgroups"});
  CHECK(seen_through(own_proc + "tmpfs /run tmpfs rw,errors=remount-ro 0 0\n") ==
        Words{"the services' sockets in /run"});
}
