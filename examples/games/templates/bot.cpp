// A bot to start from. It is told how many stones are left, and takes one to three.
#include <iostream>
#include <nlohmann/json.hpp>
#include <string>

using nlohmann::json;

int main() {
  // Once in restart mode, and for each turn in longrun.
  for (std::string line; std::getline(std::cin, line);) {
    const json turn = json::parse(line);
    const int stones = std::stoi(turn["requests"].back().get<std::string>());
    // "data" comes back in the next turn, and "globaldata" in the next match.
    const json answer{{"response", std::to_string(stones % 4 == 0 ? 1 : stones % 4)}, {"data", turn["data"]}};
    std::cout << answer << std::endl;
  }
}
