# Writes OUTPUT, a C++ file whose FUNCTION, declared in HEADER, gives the text of FILES (paths relative to ROOT).
# A file that is missing is left out.
cmake_minimum_required(VERSION 3.22)
list(SORT FILES)
set(entries "")
foreach(file IN LISTS FILES)
  if(EXISTS ${ROOT}/${file})
    file(READ ${ROOT}/${file} hex HEX)
    string(LENGTH "${hex}" digits)
    string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
    string(APPEND entries "      {\"${file}\", {\"${escaped}\", ${digits} / 2}},\n")
  endif()
endforeach()
if(entries)
  set(body "  static constexpr EmbeddedFile files[] = {\n${entries}  };\n  return files;")
else()
  set(body "  return {};")
endif()
file(WRITE ${OUTPUT} "#include \"${HEADER}\"

std::span<const tcosim::EmbeddedFile> ${FUNCTION}() {
${body}
}
")
