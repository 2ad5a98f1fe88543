cmake_minimum_required(VERSION 3.16)
project(safety NONE)

find_package(ament_cmake REQUIRED)
find_program(CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" REQUIRED)
set(CARGO_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")
include(messages.cmake)

# r2r's own CMake glue adds a profile and flags, so no other cargo command could reuse its build.
string(REPLACE ";" "$<SEMICOLON>" filter "${message_packages}")
add_custom_target(programs ALL
  COMMAND "${CMAKE_COMMAND}" -E env "IDL_PACKAGE_FILTER=${filter}"
    "${CARGO}" build --release --locked --package safety-nodes --package safety-cli
    --target-dir "${CARGO_TARGET_DIR}"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  USES_TERMINAL VERBATIM)
install(PROGRAMS "${CARGO_TARGET_DIR}/release/safety" DESTINATION bin)

# One program serves as every node and tool: it goes by the name of the link that starts it.
install(PROGRAMS "${CARGO_TARGET_DIR}/release/safety-nodes" DESTINATION libexec/safety)
foreach(name camera_monitor lidar_monitor odometry_monitor envelope decision e2e_protect e2e_checker
    spec_monitor stream_node black_box speed_limit sim doctor init)
  install(CODE "
    set(folder \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/lib/safety\")
    file(MAKE_DIRECTORY \"\${folder}\")
    file(CREATE_LINK ../../libexec/safety/safety-nodes \"\${folder}/${name}\" SYMBOLIC)")
endforeach()

# `ros2 launch safety bringup` looks for exactly that name.
install(FILES ../launch/bringup.launch.xml DESTINATION share/safety/launch RENAME bringup)
install(DIRECTORY ../launch ../config DESTINATION share/safety)

ament_package()
