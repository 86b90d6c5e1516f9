# What gantry assumes of CUDA, against the toolkit's own headers. The lists are read from the
# sources, so a new entry of a table is checked, and a new toolkit is heard, with no edit here.
find_path(toolkit cudaTypedefs.h PATHS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH NO_CACHE REQUIRED)
file(READ "${toolkit}/cuda.h" reference)
file(READ "${toolkit}/cudaTypedefs.h" typedefs)
# What follows this line is for the driver's own build.
string(FIND "${typedefs}" "#if defined(__CUDA_API_VERSION_INTERNAL)" end)
string(SUBSTRING "${typedefs}" 0 ${end} typedefs)

# Sets `entries`, `symbol_count`, and `declared` to the entries that this toolkit knows.
function(read_table folder)
  set(header "${PROJECT_SOURCE_DIR}/include/gantry/${folder}/table.hpp")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${header}")
  file(READ "${header}" table)
  set(pattern "([a-z_0-9]+){[ \n]*library,[ \n]*\"(cu[A-Za-z0-9]+)(_v[0-9])?\"")
  string(REGEX MATCHALL "${pattern}" found "${table}")
  string(REGEX MATCHALL "\"cu[A-Z]" symbols "${table}")
  list(LENGTH symbols symbol_count)
  set(entries "")
  set(declared "")
  foreach(entry IN LISTS found)
    string(REGEX MATCH "${pattern}" entry "${entry}")
    set(function ${CMAKE_MATCH_2})
    set(names "${CMAKE_MATCH_1}, ${function}${CMAKE_MATCH_3}")
    string(APPEND entries " X(${names})")
    string(REGEX MATCHALL "PFN_${function}_v[0-9]+\\)" releases "${typedefs}")
    list(TRANSFORM releases REPLACE "^(.*_v([0-9]+)).$" "release<\\1>{\\2}")
    list(JOIN releases ", " releases)
    string(FIND "${reference}" "CUDAAPI ${function}" at)
    if(at GREATER 0)
      string(APPEND declared " X(${names}, ${releases})")
    endif()
  endforeach()
  return(PROPAGATE entries declared symbol_count)
endfunction()
read_table(replay)
set(graph_entries "${declared}")
read_table(impl/driver)

# The reference marks each error that outlives its call with one of these phrases.
string(REGEX REPLACE "[ \n*;]+" " " reference "${reference}")
string(REGEX MATCHALL "(inconsistent state|and relaunched)[^/]*/ CUDA_ERROR_[A-Z_]+" lasting
  "${reference}")
list(TRANSFORM lasting REPLACE ".*/ " "")
list(JOIN lasting ", " lasting)

find_library(stub cuda PATHS "${CUDAToolkit_LIBRARY_DIR}/stubs" "${toolkit}/../lib/stubs"
  NO_DEFAULT_PATH NO_CACHE)
file(CONFIGURE OUTPUT include/driver_entries.hpp @ONLY CONTENT [[
// X(member, symbol)
#define DRIVER_ENTRIES(X) @entries@
// Those that this toolkit knows: X(member, symbol, each release of the prototype...)
#define DECLARED_ENTRIES(X) @declared@
#define DECLARED_GRAPH_ENTRIES(X) @graph_entries@
#define DRIVER_SYMBOL_COUNT @symbol_count@
#define LASTING_ERRORS @lasting@
#define STUB_DRIVER "@stub@"
]])
gantry_add_unit_test(driver)
target_include_directories(unit.driver PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/include")
