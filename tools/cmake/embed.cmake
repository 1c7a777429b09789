# Writes OUTPUT, a C++ file that holds the text of FILES (paths relative to ROOT).
cmake_minimum_required(VERSION 3.22)
list(SORT FILES)
set(entries "")
foreach(file IN LISTS FILES)
  file(READ ${ROOT}/${file} hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND entries "      {\"${file}\", \"${escaped}\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"tcosim/base/catalogue.hpp\"

std::span<const tcosim::EmbeddedFile> tcosim::embedded_files() {
  static constexpr EmbeddedFile files[] = {
${entries}  };
  return files;
}
")
