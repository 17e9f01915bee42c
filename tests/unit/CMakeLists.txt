find_package(Catch2 2.13 REQUIRED)

add_library(unit_main OBJECT main.cpp)
target_link_libraries(unit_main PUBLIC Catch2::Catch2)
target_compile_features(unit_main PUBLIC cxx_std_20)

add_executable(unit_tests values.cpp blame.cpp judging.cpp deaths.cpp stepping.cpp patterns.cpp
                          properties.cpp output.cpp toml.cpp)
target_link_libraries(unit_tests PRIVATE profcompat::compiled unit_main)
profcompat_warnings(unit_tests)
add_test(NAME quick/unit COMMAND unit_tests)
set_tests_properties(quick/unit PROPERTIES LABELS quick)

# The rest is apart, since the unit tests also run on Windows, and under an emulator that starts no
# process.
if(WIN32)
  return()
endif()
add_executable(linux_tests api.cpp memory_figures.cpp supervising.cpp)
target_link_libraries(linux_tests PRIVATE profcompat::compiled unit_main)
profcompat_warnings(linux_tests)
add_test(NAME quick/linux COMMAND linux_tests)

# With no compiled bodies: two units that include everything must link.
add_executable(header_only header_only_main.cpp header_only_other.cpp)
target_link_libraries(header_only PRIVATE profcompat::profcompat)
profcompat_warnings(header_only)
add_test(NAME quick/header-only COMMAND header_only)

set_tests_properties(quick/linux quick/header-only PROPERTIES LABELS quick)
