# `cpack` in the build's folder makes a Debian package of the program and the library.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The tcosim project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Ranks accelerator designs by performance per total cost of ownership")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "It executes kernels on systolic and SIMT chips that YAML describes, and joins\nthe times with CapEx and OpEx. It comes with a C++ library for autotuners.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
# The static library needs them.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libfmt-dev, libyaml-cpp-dev")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
