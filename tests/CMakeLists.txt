# A folder with a CMakeLists.txt is built, and each test_*.py becomes a test in up to three
# tiers, which are CTest's labels: quick, full and extended. ci/test says which run.
# Stand-ins come first, since the other folders use them.
add_subdirectory(helpers)
file(GLOB lists CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */CMakeLists.txt)
list(REMOVE_ITEM lists helpers/CMakeLists.txt)
if(WIN32) # The other folders' programs are for tests that run on Linux alone.
  list(FILTER lists INCLUDE REGEX "^(unit|windows|workloads)/")
endif()
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

# The scripts need Linux. Those that test a cross build find it in a folder of the native one.
if(WIN32 OR CMAKE_CROSSCOMPILING)
  return()
endif()
find_program(PROFCOMPAT_PYTEST NAMES pytest-3 pytest)
if(NOT PROFCOMPAT_PYTEST)
  message(STATUS "pytest was not found, so the test that needs it will fail")
  add_test(NAME pytest-is-installed COMMAND pytest --version)
  set_tests_properties(pytest-is-installed PROPERTIES LABELS quick)
  return()
endif()

# These only end a script that hangs. One sweep takes half an hour when three share two cores.
set(timeout_quick 1500)
set(timeout_full 1500)
set(timeout_extended 5400)
file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" test_*.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${scripts})
foreach(script IN LISTS scripts)
  file(READ "${script}" text)
  foreach(tier quick full extended)
    set(marks ${tier})
    if(tier STREQUAL "quick")
      set(marks "not full and not extended")
    elseif(NOT text MATCHES "mark\\.${tier}")
      continue()
    endif()
    string(REGEX REPLACE "test_|\\.py$" "" name "${tier}/${script}")
    add_test(NAME ${name} WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
             COMMAND "${PROFCOMPAT_PYTEST}" -q -m "${marks}" "${script}")
    # pytest exits 5 where a file has no test of the tier.
    set_tests_properties(${name} PROPERTIES LABELS ${tier} SKIP_RETURN_CODE 5 TIMEOUT ${timeout_${tier}}
      ENVIRONMENT "PROFCOMPAT_BUILD_DIR=${PROJECT_BINARY_DIR};PYTHONDONTWRITEBYTECODE=1")
  endforeach()
endforeach()
# The longest starts first. Otherwise it would run alone at the end.
set_tests_properties(extended/workloads/workload_hazards PROPERTIES COST 1)
