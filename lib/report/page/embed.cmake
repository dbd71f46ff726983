# cmake -DOUTPUT=page_template.cpp -P embed.cmake
# Joins the files of this folder into one document, as the C++ function page_template().

# The form in which a Content-Security-Policy names an inline element. CMake gives digests only in hex.
function(base64_sha256 text result)
  set(alphabet "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/")
  string(SHA256 hex "${text}")
  set(encoded "")
  foreach(letter RANGE 42)
    math(EXPR start "${letter} * 6 / 4")
    string(SUBSTRING "${hex}0" ${start} 2 byte)
    math(EXPR sextet "(0x${byte} >> (2 - ${letter} % 2 * 2)) & 63")
    string(SUBSTRING "${alphabet}" ${sextet} 1 digit)
    string(APPEND encoded "${digit}")
  endforeach()
  set(${result} "${encoded}=" PARENT_SCOPE)
endfunction()

set(script "")
foreach(name data address elements keyboard table leaderboard comparisons heat_map charts tables result details terms main)
  file(READ ${CMAKE_CURRENT_LIST_DIR}/${name}.js part)
  string(APPEND script "${part}\n")
endforeach()
file(READ ${CMAKE_CURRENT_LIST_DIR}/style.css style)
base64_sha256("${script}" script_hash)
base64_sha256("${style}" style_hash)

file(READ ${CMAKE_CURRENT_LIST_DIR}/page.html page)
string(CONFIGURE "${page}" page @ONLY)
file(WRITE ${OUTPUT} "#include \"report/render.hpp\"
std::string_view judged::report::page_template() { return R\"page(${page})page\"; }
")
