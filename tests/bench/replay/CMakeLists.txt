gantry_add_benchmark(replay SOURCES main.cu ../../support/resource_counter.cpp)
