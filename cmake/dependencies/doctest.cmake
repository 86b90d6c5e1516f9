# doctest, which the tests cannot do without. DOCTEST_ROOT names a copy.

# doctest has no wheel. It comes from conda-forge where there is a client for that, and otherwise
# as the release that the distribution pins, unpacked without root.
function(_gantry_fetch_doctest folder)
  set(fetched FALSE)
  find_program(conda NAMES micromamba mamba conda NO_CACHE)
  if(conda)
    message(STATUS "gantry: installing doctest 2.4.12 with ${conda}")
    _gantry_run_fetcher("${folder}" "${conda}" create --yes --quiet --no-deps
      --prefix "${folder}/usr" --override-channels --channel conda-forge doctest=2.4.12)
  endif()
  find_program(apt apt-get NO_CACHE)
  if(apt AND NOT fetched)
    message(STATUS "gantry: unpacking the distribution's doctest-dev")
    file(MAKE_DIRECTORY "${folder}/apt/partial")
    list(APPEND apt -q -o "Dir::State::Lists=${folder}/apt" -o "Dir::Cache=${folder}/apt"
      -o Acquire::Retries=0 -o Acquire::http::Timeout=15)
    _gantry_run_fetcher("${folder}" ${apt} update)
    _gantry_run_fetcher("${folder}" ${apt} download doctest-dev)
    file(REMOVE_RECURSE "${folder}/apt")
    if(fetched)
      file(GLOB package "${folder}/*.deb")
      _gantry_run_fetcher("${folder}" dpkg-deb --extract "${package}" .)
    endif()
  endif()
endfunction()

gantry_header_dependency(doctest
  HEADER doctest/doctest.h SUFFIXES usr/include FETCH _gantry_fetch_doctest)
