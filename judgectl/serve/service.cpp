#include "judgectl/serve/service.hpp"

#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "base/file.hpp"
#include "judgectl/cli/errors.hpp"
#include "judgectl/host/programs.hpp"

namespace judged::ctl {
namespace {

using namespace std::chrono_literals;

// Where the daemon says that it is ready, as it would to systemd. That its socket answers would prove
// nothing: another daemon may have the path.
class NotifySocket {
 public:
  NotifySocket() : socket_{::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)} {
    sockaddr_un address{.sun_family = AF_UNIX};
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof address;
    const int on = 1;
    // Given no name, the kernel picks a free abstract one.
    if (::setsockopt(fd(), SOL_SOCKET, SO_PASSCRED, &on, sizeof on) != 0 ||
        ::bind(fd(), generic, sizeof address.sun_family) != 0 || ::getsockname(fd(), generic, &size) != 0)
      throw_errno("make a socket for the daemon's notice");
    name_ = std::string{"@"} + &address.sun_path[1];
  }

  int fd() const { return socket_.get(); }
  const std::string& name() const { return name_; }

  // Takes one message. Anyone may have sent it.
  bool says_ready(pid_t daemon) const {
    std::array<char, 64> text{};
    iovec into{text.data(), text.size() - 1};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(ucred))> control{};
    msghdr message{
        .msg_iov = &into, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
    if (::recvmsg(fd(), &message, 0) < 0) return false;
    ucred sender{};
    if (const cmsghdr* header = CMSG_FIRSTHDR(&message))
      std::memcpy(&sender, CMSG_DATA(header), sizeof sender);
    return sender.pid == daemon && std::string_view{text.data()}.starts_with("READY=1");
  }

 private:
  Fd socket_;
  std::string name_;
};

class Service {
 public:
  explicit Service(Children& children) : children_{children} {}

  // Both return early if the service is to end.
  bool start_daemon(ChildPlan plan) {
    const NotifySocket notices;
    plan.variables["NOTIFY_SOCKET"] = notices.name();
    daemon_.child = &children_.start(plan);
    while (!daemon_.is_ready && goes_on())
      daemon_.is_ready = children_.wait({}, notices.fd()) && notices.says_ready(daemon_.child->pid);
    return goes_on();
  }

  std::optional<std::string> start_gateway(ChildPlan plan) {
    Pipe notice;
    plan.argv.insert(plan.argv.begin() + 1, {"--ready-fd", std::to_string(notice.writing.get())});
    plan.lent.push_back(notice.writing.get());
    gateway_.child = &children_.start(plan);
    notice.writing.reset();
    while (goes_on() && !children_.wait({}, notice.reading.get())) continue;
    if (!goes_on()) return std::nullopt;
    const std::string url{trim(read_all(notice.reading.get()))};
    gateway_.is_ready = !url.empty();
    return gateway_.is_ready ? std::optional{url} : std::nullopt;
  }

  void await_end() {
    while (goes_on()) children_.wait();
    // Slurm and systemd signal every process of a job, so a child can be quicker to hear of it than we are.
    const auto deadline = std::chrono::steady_clock::now() + 200ms;
    while (!is_asked_to_stop() && std::chrono::steady_clock::now() < deadline) children_.wait(20ms);
    if (is_asked_to_stop()) return;
    for (Member* member : {&daemon_, &gateway_}) {
      if (member->has_ended()) blame(*member);
    }
  }

  // The gateway first, so that it can answer the calls that it has.
  void stop() {
    for (Member* member : {&gateway_, &daemon_}) {
      if (member->child != nullptr) stop(*member);
    }
    if (daemon_.has_ended() && daemon_.child->wait_status != 0) children_.wait_for_orphans();
  }

  const Words& faults() const { return faults_; }

 private:
  struct Member {
    std::string name;
    const Child* child{};
    bool is_ready{};
    bool is_blamed{};

    bool has_ended() const { return child != nullptr && !child->runs(); }
  };

  bool is_asked_to_stop() const { return children_.stop_requests() > 0; }
  bool goes_on() const { return !is_asked_to_stop() && !daemon_.has_ended() && !gateway_.has_ended(); }

  void blame(Member& member) {
    if (std::exchange(member.is_blamed, true)) return;
    faults_.push_back(member.name + (member.is_ready ? " " : " did not start: it ") + member.child->ending() +
                      ".");
  }

  void stop(Member& member) {
    const Child& child = *member.child;
    const auto began = std::chrono::steady_clock::now();
    child.signal(SIGTERM);
    while (child.runs()) {
      children_.wait(100ms);
      const bool is_gateway = &member == &gateway_;
      const bool may_drain = is_gateway && daemon_.child->runs() && children_.stop_requests() == 1;
      if (may_drain) continue;                // for its --drain-seconds
      if (is_gateway) child.signal(SIGTERM);  // a second one cuts that short
      if (children_.stop_requests() > 2 || std::chrono::steady_clock::now() > began + 2min)
        child.signal(SIGKILL);
    }
    // While it starts, SIGTERM simply ends it.
    if (child.wait_status != 0 && (member.is_ready || child.wait_status != SIGTERM)) blame(member);
  }

  Children& children_;
  Member daemon_{"judged"};
  Member gateway_{"judge-gateway"};
  Words faults_;
};

}  // namespace

void run_service(Children& children, ServePlan plan,
                 const std::function<void(const std::string& url)>& announce) {
  Service service{children};
  try {
    // On cgroup v2 the daemon first moves us into a leaf, where the gateway is then born.
    if (service.start_daemon(std::move(plan.daemon))) {
      if (const auto url = service.start_gateway(std::move(plan.gateway))) announce(*url);
    }
    plan.secrets.clear();
    service.await_end();
  } catch (...) {
    service.stop();
    throw;
  }
  service.stop();
  if (!service.faults().empty())
    throw Refusal{"stopped", join(service.faults(), " ") + " Nothing serves now."};
}

}  // namespace judged::ctl
