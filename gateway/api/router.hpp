#pragma once

#include "gateway/api/access.hpp"
#include "gateway/api/dialect.hpp"

namespace judged::gateway {

// Lets requests in, and hands each to its route. It must outlive the server.
class Router {
 public:
  // Each of `defaults` is API.FIELD=NUMBER. Throws std::invalid_argument for one that is not.
  Router(const JobServices& services, const AccessRules& rules, const StorageWatch& storage, LiveQueue& live,
         const Words& defaults);

  http::Service service();

 private:
  struct Match {
    const Dialect* dialect{};
    const Route* route{};  // null if none has both the path and the method
    std::vector<std::string> wildcards;
    std::vector<std::string> methods;  // those that the path has
    Admission admission = Admission::token;
  };

  Match find(const http::RequestHead& request) const;
  http::Task<http::Response> handle(http::Exchange& exchange);
  http::Task<http::Response> admit_and_answer(ApiCall& call, Match match);
  std::string explain(const http::Exchange& exchange, const http::Rejection& rejection) const;

  const JobServices& services_;
  const StorageWatch& storage_;
  LiveQueue& live_;
  Access access_;
  std::vector<Dialect> dialects_ = all_dialects();
  BlockingPools pools_;
  DaemonProbe daemon_probe_{services_.socket};
};

}  // namespace judged::gateway
