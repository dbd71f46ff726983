#include "packages/formats/python2.hpp"

#include "tests/unit/catch.hpp"

using judged::packages::is_python2;

TEST_CASE("Python 3 is not taken for Python 2") {
  const std::string source =
      GENERATE("\"\"\"Read them and\nprint their sum.\n\"\"\"\n", "x = '''\nprint 1'''", "# print x",
               "x = 'a\\'; print x'", "print (1)", "print = log", "f(a,\nprint if a else log)",
               "x = \\\nprint if a else log", "printer x", "# was python2\nprint(1)",
               "#!/usr/bin/env python3  # not python2\n", "print(1)\r\nprint\r\n");
  CAPTURE(source);
  CHECK_FALSE(is_python2("a.py", source));
}

TEST_CASE("Python 2 is known by its #! line, or a print statement") {
  const std::string source = GENERATE("#!/usr/bin/env python2.7\n", "print 1", "x = (1,\n2)\nprint 'a'",
                                      "if x: print x", "x = 1; print x", "'''doc'''\r\n\tprint x\r\n");
  CAPTURE(source);
  CHECK(is_python2("a.py", source));
}
