# nlohmann-json, for the gantry program. NLOHMANN_JSON_ROOT names a copy.
function(_gantry_fetch_nlohmann_json folder)
  _gantry_fetch_package("${folder}" nlohmann_json=3.12.0 nlohmann-json3-dev)
endfunction()

gantry_header_dependency(nlohmann_json
  HEADER nlohmann/json.hpp SUFFIXES usr/include single_include FETCH _gantry_fetch_nlohmann_json)
