cmake_minimum_required(VERSION 3.22)
project(outside C)

find_package(ParaC 0.1 REQUIRED)
parac_add_library(ops scale.parac scale.opi shift.c shift.opi)

add_executable(app main.c)
target_link_libraries(app PRIVATE ops)
