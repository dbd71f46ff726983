#include "packages/formats/format.hpp"

// Declares and calls the function that a format's file defines, so that a format needs no header.
#define JUDGED_FORMAT(function) \
  [] {                          \
    extern Format function();   \
    return function();          \
  }()

namespace judged::packages {

std::vector<Format> package_formats() {
  return {
      JUDGED_FORMAT(neuro_oj_format),  // problem.json
      JUDGED_FORMAT(tps_format),       // problem.json and subtasks
      JUDGED_FORMAT(cms_yaml_format),  // task.yaml
      JUDGED_FORMAT(polygon_format),   // problem.xml
      JUDGED_FORMAT(hydro_format),     // testdata/; before ICPC, as both have a problem.yaml
      JUDGED_FORMAT(icpc_format),      // problem.yaml or data/secret
      JUDGED_FORMAT(plain_format),     // any inputs with answers
  };
}

}  // namespace judged::packages
