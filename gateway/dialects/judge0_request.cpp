#include "gateway/dialects/judge0_request.hpp"

#include <algorithm>

#include "base/base64.hpp"
#include "base/number.hpp"
#include "gateway/dialects/judge0_codec.hpp"
#include "gateway/dialects/judge0_job.hpp"
#include "gateway/outgoing/callbacks.hpp"
#include "protocol/job_check.hpp"
#include "protocol/refusal.hpp"

namespace judged::gateway::judge0 {
namespace {

constexpr std::ptrdiff_t max_command_line_characters = 512;

bool is_blank(const Json& value) {
  return value.is_null() || (value.is_string() && trim(value.get_ref<const std::string&>()).empty());
}

bool is_blank(const Submission::Text& text) { return !text || trim(*text).empty(); }

// Each of the following throws BadValue, whose text follows the attribute's name.

Submission::Text read_text(const Json& value, bool in_base64) {
  if (value.is_null()) return std::nullopt;
  if (value.is_structured()) throw BadValue{"is not a string"};
  std::string text = value.is_string() ? value.get<std::string>() : value.dump();
  if (!in_base64) return text;
  std::erase_if(text, [](char each) { return each == '\n' || each == '\r'; });
  text.append((4 - text.size() % 4) % 4, '=');
  Submission::Text bytes = decode_base64(text);
  if (!bytes) throw BadValue{"is not valid base64"};
  return bytes;
}

double read_number(const Json& value) {
  if (value.is_number()) return value.get<double>();
  const auto number = value.is_string() ? parse_decimal(value.get_ref<const std::string&>()) : std::nullopt;
  if (!number) throw BadValue{"is not a number"};
  return *number;
}

double read_in_range(const Json& value, const NumberAttribute& attribute, double greatest) {
  using Kind = NumberAttribute::Kind;
  const bool is_time = attribute.kind == Kind::seconds;
  const double number = is_time ? read_number(value) : std::trunc(read_number(value));
  if (number < attribute.least) {
    throw BadValue{attribute.kind == Kind::count
                       ? "must be greater than 0"
                       : "must be greater than or equal to " + std::to_string(attribute.least)};
  }
  if (number > greatest)
    throw BadValue{"must be less than or equal to " +
                   (is_time ? seconds_text(greatest) : to_text(tidy_number(greatest)))};
  return number;
}

bool read_flag(const Json& value) {
  if (is_blank(value)) return false;
  const std::string word = lower_case(value.is_string() ? value.get<std::string>() : to_text(value));
  if (is_one_of(word, "true t on 1")) return true;
  if (is_one_of(word, "false f off 0")) return false;
  throw BadValue{"must be true or false"};
}

const OfferedLanguage& read_language(const Json& value, const Offer& offer) {
  if (is_blank(value)) throw BadValue{"can't be blank"};
  const double id = read_number(value);
  if (const OfferedLanguage* found = offer.find(id)) return *found;
  throw BadValue{"language with id " + to_text(tidy_number(id)) + " doesn't exist"};
}

Words read_command_line(const Submission::Text& text) {
  if (text && count_characters(*text) > max_command_line_characters)
    throw BadValue{"is too long (maximum is 512 characters)"};
  return split_command_line(text.value_or(""));
}

// Reads on after a fault, since the reply names every one.
class SubmissionReader {
 public:
  SubmissionReader(const Json& attributes, const Offer& offer, Faults& faults)
      : attributes_{attributes}, offer_{offer}, faults_{faults} {}

  Submission read(bool in_base64, const http::AddressGuard& guard) && {
    read_values(in_base64);
    check("enable_network", [&] {
      if (submission_.enable_network) throw BadValue{"enabling network is not allowed"};
    });
    check("callback_url", [&] {
      if (submission_.callback_url) refuse_evident_private_address(guard, *submission_.callback_url);
    });
    check("language_id", [&] { language_ = &read_language(attributes_.value("language_id"), offer_); });
    if (language_ != nullptr) submission_.language = language_->language;
    const bool has_scripts = submission_.language.id == multi_file_program;
    check("source_code", [&] {
      if (is_blank(submission_.source_code) != has_scripts)
        throw BadValue{has_scripts ? "must be blank" : "can't be blank"};
    });
    check("additional_files", [&] {
      if (has_scripts && !submission_.additional_files) throw BadValue{"can't be blank"};
    });
    check_parts_of_job();
    return std::move(submission_);
  }

 private:
  void read_values(bool in_base64) {
    using Base64 = TextAttribute::Base64;
    for (const TextAttribute& each : text_attributes) {
      const bool decodes = each.base64 == Base64::always || (each.base64 == Base64::on_request && in_base64);
      check(each.name, [&] { submission_.*each.member = read_text(attributes_.value(each.name), decodes); });
    }
    for (Submission::Text* text : {&submission_.additional_files, &submission_.callback_url}) {
      if (is_blank(*text)) text->reset();
    }
    Numbers& numbers = submission_.numbers = offer_.defaults;
    for (const NumberAttribute& each : number_attributes) {
      const Json& value = attributes_.value(each.name);
      if (is_blank(value)) continue;
      check(each.name,
            [&] { numbers.*each.member = read_in_range(value, each, offer_.greatest.*each.member); });
    }
    if (numbers.cpu_time_limit == 0) numbers.cpu_time_limit = offer_.greatest.cpu_time_limit;
    for (const FlagAttribute& each : flag_attributes)
      check(each.name, [&] { submission_.*each.member = read_flag(attributes_.value(each.name)); });
  }

  // Each in a job of its own, so that what the daemon would refuse is put down to the right attribute.
  void check_parts_of_job() {
    check("source_code", [&] { check_job_with({.source_code = submission_.source_code}); });
    check("command_line_arguments", [&] {
      if (!read_command_line(submission_.command_line_arguments).empty())
        check_job_with({.command_line_arguments = submission_.command_line_arguments});
    });
    check("compiler_options", [&] {
      if (read_command_line(submission_.compiler_options).empty()) return;
      if (language_ != nullptr && !language_->runtime->is_compiled)
        throw BadValue{"setting compiler options is only allowed for compiled languages"};
      check_job_with({.compiler_options = submission_.compiler_options});
    });
    check("additional_files", [&] {
      if (submission_.additional_files) check_job_with({.additional_files = submission_.additional_files});
    });
  }

  void check_job_with(Submission part) const {
    if (language_ == nullptr) return;
    part.language = submission_.language;
    part.numbers = submission_.numbers;
    protocol::check_job(job_of(std::move(part)), *language_->runtime);
  }

  // Unless the attribute is at fault already.
  void check(const std::string& name, const std::function<void()>& step) try {
    if (!faults_.contains(name)) step();
  } catch (const BadValue& fault) {
    faults_[name].emplace_back(fault.what());
  } catch (const protocol::Refusal& fault) {
    faults_[name].emplace_back(fault.what());
  } catch (const std::invalid_argument& fault) {
    faults_[name].emplace_back(fault.what());
  }

  Fields attributes_;
  const Offer& offer_;
  Faults& faults_;
  Submission submission_;
  const OfferedLanguage* language_{};
};

}  // namespace

Submission read_submission(const Json& attributes, bool in_base64, const Offer& offer,
                           const http::AddressGuard& guard, Faults& faults) {
  static const Json none = Json::object();
  return SubmissionReader{attributes.is_object() ? attributes : none, offer, faults}.read(in_base64, guard);
}

}  // namespace judged::gateway::judge0
