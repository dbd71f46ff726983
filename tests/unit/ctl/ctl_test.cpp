#include "base/digest.hpp"
#include "judgectl/archive/manifest.hpp"
#include "judgectl/cli/command.hpp"
#include "judgectl/cli/page.hpp"
#include "judgectl/cli/progress_bar.hpp"
#include "tests/unit/catch.hpp"

using namespace judged::ctl;
using judged::Words;

TEST_CASE("SHA-256 gives the standard's example, however the bytes are cut") {
  judged::Digest digest;
  digest.add("a");
  digest.add("bc");
  CHECK(digest.finish() == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST_CASE("a manifest escapes names as sha256sum does, and reads them back") {
  const std::string digest(64, 'a');
  const Manifest manifest{{"a\\b\nc", digest}, {"题 面", digest}};
  const std::string text = "\\" + digest + "  a\\\\b\\nc\n" + digest + "  题 面\n";
  CHECK(format_manifest(manifest) == text);
  CHECK(parse_manifest(text) == manifest);
  CHECK(parse_manifest(std::string(64, 'A') + " *./x\r\n") == Manifest{{"x", digest}});
}

TEST_CASE("a malformed manifest is refused") {
  const std::string digest(64, 'a');
  for (const std::string& text :
       {digest, digest + "  ", digest + " name", digest + "a  name", "g" + digest.substr(1) + "  name",
        "\\" + digest + "  end\\", "\\" + digest + "  a\\tb",
        std::string{digest}.append("  a\n").append(digest).append("  ./a")}) {
    CAPTURE(text);
    CHECK(contains(error_of([&] { parse_manifest(text); }), "MANIFEST.sha256 has the line"));
  }
}

TEST_CASE("only plain paths inside the bank pass") {
  CHECK(checked_path("./data/a/") == "data/a");
  CHECK(checked_path("..a/b..") == "..a/b..");
  for (const std::string& path :
       Words{"", "/", "/a", "..", "a/..", "a/./b", "a//b", ".//a", std::string{"a\0b", 3}}) {
    CAPTURE(path);
    CHECK(contains(error_of([&] { checked_path(path); }), "not a plain path"));
  }
}

TEST_CASE("a progress bar fits any terminal") {
  CHECK(progress_line("work", 1, 4, 20) == "work [##------] 1/4");
  CHECK(progress_line("work", 9, 4, 20) == "work [########] 4/4");
  CHECK(progress_line("work", 0, 0, 20) == "work [########] 0/0");
  for (std::size_t columns = 1; columns < 100; ++columns)
    CHECK(progress_line("work", 99, 1000, columns).size() < columns);
}

TEST_CASE("a page has single gaps, and colour only if asked") {
  for (const bool colour : {false, true}) {
    Page page{colour};
    page.gap();
    page.line({"a ", verdict(judged::Verdict::AC)});
    page.gap();
    page.table({{"Empty"}}, {});
    page.gap();
    page.block("b\r\nc");
    CHECK(page.text() == (colour ? "a \x1b[32mAC\x1b[0m\n\nb\nc\n" : "a AC\n\nb\nc\n"));
  }
}
