#include "gateway/telemetry/tracer.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "base/json.hpp"
#include "base/log.hpp"
#include "gateway/host/pause.hpp"
#include "http/client.hpp"

namespace judged::gateway {
namespace {

constexpr std::size_t max_unsent_spans = 8192;
constexpr std::size_t traceparent_size = 55;

bool is_hex_field(const std::string& text, std::size_t digits) {
  return text.size() == digits && text.find_first_not_of("0123456789abcdef") == text.npos;
}

// In version 00, or empty.
std::string valid_traceparent(const std::string& header) {
  const std::vector<std::string> parts = split(header.substr(0, traceparent_size), "-");
  const auto is_id = [](const std::string& text, std::size_t digits) {
    return is_hex_field(text, digits) && text != std::string(digits, '0');
  };
  if (parts.size() != 4 || !is_hex_field(parts[0], 2) || parts[0] == "ff" || !is_id(parts[1], 32) ||
      !is_id(parts[2], 16) || !is_hex_field(parts[3], 2))
    return "";
  if (header.size() > traceparent_size && (parts[0] == "00" || header[traceparent_size] != '-')) return "";
  return "00" + header.substr(2, traceparent_size - 2);
}

std::string plain_header(const std::string& value, std::size_t max_bytes) {
  const bool plain = std::ranges::all_of(value, [](char byte) { return byte >= ' ' && byte <= '~'; });
  return plain && value.size() <= max_bytes ? value : "";
}

struct JobTrace {
  std::string trace_id;
  std::string span_id;
  std::string caller_span_id;
  std::string flags = "01";

  JobTrace(const std::string& job_id, const std::string& traceparent) {
    const std::string digest = sha256(job_id);
    trace_id = digest.substr(0, 32);
    span_id = digest.substr(32, 16);
    if (const std::vector<std::string> parts = split(traceparent, "-"); parts.size() == 4) {
      trace_id = parts[1];
      caller_span_id = parts[2];
      flags = parts[3];
    }
  }

  bool sampled() const { return std::stoi(flags, nullptr, 16) % 2 == 1; }
};

Json otlp_attributes(const std::map<std::string, std::string>& attributes) {
  Json list = Json::array();
  for (const auto& [key, value] : attributes)
    list.push_back({{"key", key}, {"value", {{"stringValue", value}}}});
  return list;
}

std::string otlp_request(const std::vector<std::string>& spans) {
  const Json resource{{"attributes", otlp_attributes({{"service.name", "judge-gateway"},
                                                      {"service.version", JUDGED_VERSION}})}};
  return R"({"resourceSpans":[{"resource":)" + to_text(resource) +
         R"(,"scopeSpans":[{"scope":{"name":"judge-gateway"},"spans":[)" + join(spans, ",") + "]}]}]}";
}

}  // namespace

Correlation read_correlation(const http::RequestHead& request) {
  Correlation link{plain_header(request.header("x-request-id"), 200),
                   valid_traceparent(request.header("traceparent"))};
  if (link.request_id.empty()) link.request_id = random_token();
  if (!link.traceparent.empty()) link.tracestate = plain_header(request.header("tracestate"), 512);
  return link;
}

Tracer::Tracer(const std::optional<http::Url>& collector) : enabled_{collector.has_value()} {
  if (!collector) return;
  exporter_ = std::jthread{[this, url = collector->completed_with("/v1/traces")](
                               const std::stop_token& stop) { export_until(stop, url); }};
}

http::Headers Tracer::headers(const std::string& job_id, const Correlation& correlation) const {
  const JobTrace trace{job_id, correlation.traceparent};
  http::Headers headers{
      {"X-Request-ID", correlation.request_id},
      {"traceparent",
       enabled_ ? join({"00", trace.trace_id, trace.span_id, trace.flags}, "-") : correlation.traceparent},
      {"tracestate", correlation.tracestate}};
  std::erase_if(headers, [](const auto& header) { return header.second.empty(); });
  return headers;
}

void Tracer::record_job(const std::string& job_id, const Correlation& correlation, const Span& span) {
  record(job_id, correlation, span, true);
}

void Tracer::record_step(const std::string& job_id, const Correlation& correlation, const Span& span) {
  record(job_id, correlation, span, false);
}

void Tracer::record(const std::string& job_id, const Correlation& correlation, const Span& span,
                    bool whole_job) {
  constexpr int internal_kind = 1;
  constexpr int server_kind = 2;
  constexpr int error_status = 2;
  const JobTrace trace{job_id, correlation.traceparent};
  if (!enabled_ || !trace.sampled()) return;
  Json encoded{{"traceId", trace.trace_id},
               {"spanId", whole_job ? trace.span_id : random_token().substr(0, 16)},
               {"parentSpanId", whole_job ? trace.caller_span_id : trace.span_id},
               {"name", span.name},
               {"kind", whole_job ? server_kind : internal_kind},
               {"startTimeUnixNano", std::to_string(std::chrono::nanoseconds{span.start}.count())},
               {"endTimeUnixNano", std::to_string(std::chrono::nanoseconds{span.end}.count())},
               {"attributes", otlp_attributes(span.attributes)}};
  if (!span.error.empty()) encoded["status"] = {{"code", error_status}, {"message", head(span.error, 500)}};
  const std::lock_guard lock{mutex_};
  if (unsent_.size() < max_unsent_spans) unsent_.push_back(to_text(encoded));
}

// A batch that fails is dropped: tracing must not hold up judging or fill the memory.
void Tracer::export_until(const std::stop_token& stop, const http::Url& url) {
  std::string last_fault;
  do {
    pause(std::chrono::milliseconds{500}, stop);
    std::unique_lock lock{mutex_};
    const std::vector<std::string> spans = std::exchange(unsent_, {});
    lock.unlock();
    if (spans.empty()) continue;
    try {
      const int status =
          http::send({.url = url, .body = otlp_request(spans), .timeout = std::chrono::seconds{3}}).status;
      if (status >= 300) throw http::NetworkError{"it answered " + std::to_string(status)};
      last_fault.clear();
    } catch (const std::exception& fault) {
      if (std::exchange(last_fault, fault.what()) != fault.what())
        log::warn("spans did not reach " + url.authority + ": " + last_fault);
    }
  } while (!stop.stop_requested());
}

}  // namespace judged::gateway
