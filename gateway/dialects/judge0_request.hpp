#pragma once

#include "base/json.hpp"
#include "gateway/dialects/judge0_offer.hpp"
#include "http/address_guard.hpp"
#include "http/message.hpp"

// From what a caller sends to a submission.
namespace judged::gateway::judge0 {

// Those of the query and of the body, which is JSON or a form, as one object. Throws BadValue.
Json read_parameters(const http::RequestHead& request, std::string_view body = "");
// Empty unless it is a string.
std::string parameter(const Json& parameters, const std::string& name);

// What is wrong with each attribute, which is the body of a 422.
using Faults = std::map<std::string, Words>;

// It has no token yet, and is of no use if there are faults.
Submission read_submission(const Json& attributes, bool in_base64, const Offer& offer,
                           const http::AddressGuard& guard, Faults& faults);

}  // namespace judged::gateway::judge0
