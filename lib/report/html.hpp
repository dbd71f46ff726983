#pragma once

#include <string>
#include <string_view>

namespace judged::report {

struct Report;

// The files in report/page as one document, with {{data}} where the report goes. The build defines it.
std::string_view page_template();

std::string as_html(const Report& report);

}  // namespace judged::report
