# doctest, which the tests cannot do without. DOCTEST_ROOT names a copy.

function(_gantry_fetch_doctest folder)
  _gantry_fetch_package("${folder}" doctest=2.4.12 doctest-dev)
endfunction()

gantry_header_dependency(doctest
  HEADER doctest/doctest.h SUFFIXES usr/include FETCH _gantry_fetch_doctest)
