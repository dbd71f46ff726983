// A judger to start from. Bots take one to three stones in turn, and whoever takes the last one wins.
#include <iostream>
#include <nlohmann/json.hpp>
#include <string>

using nlohmann::json;

// Replays the match. The first request is the initdata; each later one maps the ids of the bots that were
// asked to their responses.
json rule(const json& requests) {
  const std::string initdata = requests[0];
  int stones = initdata.empty() ? 21 : std::stoi(initdata);
  std::string mover = "0";
  std::string rival = "1";
  for (std::size_t round = 1; round < requests.size(); ++round) {
    const json response = json::parse(requests[round].get<std::string>())[mover];
    const int taken = response == "1" ? 1 : response == "2" ? 2 : response == "3" ? 3 : 0;
    if (taken == 0 || taken > stones) return {{"command", "finish"}, {"content", {{mover, 0}, {rival, 2}}}};
    stones -= taken;
    if (stones == 0) return {{"command", "finish"}, {"content", {{mover, 2}, {rival, 0}}}};
    std::swap(mover, rival);
  }
  return {{"command", "request"},
          {"content", {{mover, std::to_string(stones)}}},
          {"display", {{"stones", stones}}}};
}

int main() {
  // Once in restart mode, and for each round in longrun.
  for (std::string line; std::getline(std::cin, line);)
    std::cout << rule(json::parse(line)["requests"]) << std::endl;
}
