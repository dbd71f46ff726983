#pragma once

#include "judged/engine/engine.hpp"
#include "judged/engine/outgoing.hpp"
#include "judged/service/admission.hpp"
#include "judged/service/routes.hpp"

namespace judged {

void add_match_request(Routes& routes, const Languages& languages, Admission& admission, Engine& engine,
                       Outgoing& outgoing);

}  // namespace judged
