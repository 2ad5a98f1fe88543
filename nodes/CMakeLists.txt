cmake_minimum_required(VERSION 3.16)
project(safety NONE)

find_package(ament_cmake REQUIRED)
find_program(CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" REQUIRED)
set(CARGO_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")

# r2r's own CMake glue adds a profile and flags, so no other cargo command could reuse its build.
add_custom_target(nodes ALL
  COMMAND "${CARGO}" build --release --locked --package safety-nodes --target-dir "${CARGO_TARGET_DIR}"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  USES_TERMINAL VERBATIM)

# One program serves as every node: it goes by the name that it was installed under.
foreach(node camera_monitor lidar_monitor odometry_monitor envelope decision sim)
  install(PROGRAMS "${CARGO_TARGET_DIR}/release/safety-nodes" DESTINATION lib/safety RENAME ${node})
endforeach()

# `ros2 launch safety bringup` looks for exactly that name.
foreach(name bringup bringup.launch.xml)
  install(FILES ../launch/bringup.launch.xml DESTINATION share/safety/launch RENAME ${name})
endforeach()

ament_package()
