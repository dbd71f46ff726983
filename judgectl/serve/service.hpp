#pragma once

#include "judgectl/serve/plan.hpp"

namespace judged::ctl {

// Runs the daemon and then the gateway, until a signal asks to stop or one of them ends, and stops them in
// turn. `announce` gets the URL once both serve. Throws a Refusal unless both stopped cleanly when asked.
void run_service(Children& children, ServePlan plan,
                 const std::function<void(const std::string& url)>& announce);

}  // namespace judged::ctl
