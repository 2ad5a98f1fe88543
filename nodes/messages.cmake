# Sets message_packages: those that r2r generates bindings for. A node can use no others.

set(SAFETY_MESSAGE_PACKAGES "" CACHE STRING "Further message packages that the nodes must know")

set(message_packages diagnostic_msgs geometry_msgs nav_msgs rosgraph_msgs safety_msgs sensor_msgs
  service_msgs std_msgs std_srvs tf2_msgs visualization_msgs)

# Adds a message package, if it is installed, with the message packages that it uses.
function(add_messages package)
  ament_index_has_resource(prefix rosidl_interfaces ${package})
  if(prefix AND NOT package IN_LIST message_packages)
    list(APPEND message_packages ${package})
    file(READ "${prefix}/share/${package}/package.xml" manifest)
    string(REGEX MATCHALL "<(build_|exec_)?depend[^>]*>[^<]+" dependencies "${manifest}")
    list(TRANSFORM dependencies REPLACE ".*>|[ \t\n]" "")
    foreach(dependency IN LISTS dependencies)
      add_messages(${dependency})
    endforeach()
    set(message_packages "${message_packages}" PARENT_SCOPE)
  endif()
endfunction()

foreach(package can_msgs livox_ros_driver2 nav2_msgs ${SAFETY_MESSAGE_PACKAGES})
  add_messages(${package})
  if(package IN_LIST SAFETY_MESSAGE_PACKAGES AND NOT package IN_LIST message_packages)
    message(FATAL_ERROR "SAFETY_MESSAGE_PACKAGES names ${package}, which is no installed message "
      "package: build it and source it first")
  endif()
endforeach()

message(STATUS "Message packages: ${message_packages}")
# So that another cargo command can reuse this build.
file(WRITE "${PROJECT_BINARY_DIR}/message-packages" "${message_packages}")
