# Writes OUTPUT, which defines `model_version`: VERSION and a digest of the files that the file LIST names.
file(STRINGS ${LIST} paths)
set(digests "")
foreach(path IN LISTS paths)
  file(SHA256 ${path} digest)
  string(APPEND digests ${digest})
endforeach()
string(SHA256 digest "${digests}")
string(SUBSTRING ${digest} 0 16 digest)
file(WRITE ${OUTPUT} "#include <string_view>
namespace tcosim::study {
std::string_view model_version() { return \"${VERSION}+${digest}\"; }
}
")
