gantry_add_benchmark(replay SOURCES main.cu ../../support/resource_counter.cpp)
gantry_add_benchmark(overlap SOURCES overlap.cu ../../support/resource_counter.cpp)
