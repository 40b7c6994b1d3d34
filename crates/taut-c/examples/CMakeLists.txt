cmake_minimum_required(VERSION 3.16)
project(taut_examples C CXX)

find_package(taut 0.1 REQUIRED)
find_package(Threads REQUIRED)

add_executable(first first.c)
target_link_libraries(first PRIVATE taut::static)

add_executable(game game.cpp)
target_compile_features(game PRIVATE cxx_std_17)
target_link_libraries(game PRIVATE taut::taut Threads::Threads)
