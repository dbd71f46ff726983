#include "sandbox/root_plan.hpp"

#include "sandbox/memory_file.hpp"
#include "sandbox/piped_run.hpp"
#include "sandbox/wire.hpp"
#include "tests/unit/catch.hpp"
#include "tests/unit/scratch.hpp"

using namespace judged;
using namespace judged::sandbox;
namespace fs = std::filesystem;

TEST_CASE("a root shows what a link leads to, and the link") {
  const Scratch scratch;
  const fs::path top = fs::canonical(scratch.path());
  scratch.write("real/tool-12", "");
  scratch.write("real/other", "");
  fs::create_symlink("tool-12", top / "real/tool");
  fs::create_symlink("real", top / "alias");

  CHECK(matches_of(top / "{alias/tool,absent*}") == std::vector{top / "alias/tool"});
  RootPlan plan;
  plan.add(top / "alias/tool");
  CHECK(plan.links.at(top / "alias") == "real");
  CHECK(plan.links.at(top / "real/tool") == "tool-12");
  CHECK(plan.overlaps(top / "real/tool-12"));
  CHECK_FALSE(plan.overlaps(top / "real/other"));
}

TEST_CASE("a folder covers what is in it, but not its namesake") {
  const Scratch scratch;
  const fs::path top = fs::canonical(scratch.path());
  scratch.write("lib/a", "");
  RootPlan plan;
  plan.add(top / "lib/a");
  plan.add(top / "lib");
  CHECK_FALSE(plan.shown.contains(top / "lib/a"));
  CHECK(plan.overlaps(top / "lib/not/yet/there"));
  CHECK(plan.overlaps(top));
  CHECK_FALSE(plan.overlaps(top / "library"));
}

TEST_CASE("a sealed file cannot be changed, and each reader has its own offset") {
  const MemoryFile file = MemoryFile::sealed("abc");
  CHECK(read_all(file.reopen().get()) == "abc");
  CHECK(read_all(file.reopen().get()) == "abc");
  CHECK_THROWS(file.append("d"));
  CHECK(::ftruncate(file.fd(), 0) != 0);
}

TEST_CASE("an excerpt keeps both ends of a long stream") {
  Excerpt excerpt;
  excerpt.append("first");
  CHECK(excerpt.whole());
  for (int i = 0; i < 100; ++i) excerpt.append(std::string(5000, '.'));
  excerpt.append("last");
  CHECK(excerpt.head.starts_with("first"));
  CHECK(excerpt.tail.ends_with("last"));
  CHECK(excerpt.head.size() + excerpt.tail.size() < 20'000);
  CHECK(excerpt.total.count == 500'009);
}

TEST_CASE("a list of strings refuses what does not fit") {
  wire::Strings<8, 2> list;
  CHECK_FALSE(list.add("12345678"));
  CHECK_FALSE(list.add(std::string_view{"a\0b", 3}));
  CHECK((list.add("ab") && list.add("")));
  CHECK_FALSE(list.add("c"));
  CHECK(std::string{list.pointers()[0]} == "ab");
  CHECK(list.pointers()[2] == nullptr);
}

TEST_CASE("a list of strings that a sender has forged is read within its bytes") {
  wire::Strings<8, 2> list{.used = 999, .count = 999};
  list.bytes.fill('x');
  const auto pointers = list.pointers();
  CHECK(std::string{pointers[0]} == "xxxxxxx");
  CHECK(pointers[1] == nullptr);
}
