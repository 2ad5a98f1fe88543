# The development prefix: ROS 2 Jazzy from Python wheels, for machines that have no ROS 2.
# scripts/with-ros sources this after common.sh.

prefix=$root/target/ros/prefix
prefix_packages=$prefix/lib/python3.11/site-packages

find_python() {
  local python wanted='import platform, sys
sys.exit(sys.version_info[:2] != (3, 11) or platform.machine() != "x86_64")'
  for python in python3 python3.11 /usr/bin/python3; do
    "$python" -c "$wanted" 2>/dev/null && echo "$python" && return
  done
  die "no ROS 2 is sourced, and the wheels that stand in for it need Python 3.11 on x86-64"
}

install_prefix() {
  local python headers library needed
  say "No ROS 2 is sourced: installing one for development in $prefix"
  need_packages patchelf
  command -v python3 >/dev/null || need_packages python3
  python=$(find_python)
  "$python" -c 'import os, sysconfig; os.stat(sysconfig.get_path("include") + "/Python.h")' \
    2>/dev/null || need_packages python3-dev
  make_venv "$python" "$prefix" --require-hashes --no-deps -r "$support/ros-requirements.txt"

  # This hook restarts every Python to set a library path, which use_prefix sets already.
  rm "$prefix_packages/ros_wheels_bootstrapper.pth"

  # The CMake files name the include folders of the machine that built the wheels.
  headers=$("$python" -c 'import sysconfig; print(sysconfig.get_path("include"))')
  grep -rlZ /opt/python/cp311-cp311 "$prefix/share" | xargs -0 sed -i \
    -e "s|/opt/python/cp311-cp311/include/python3.11|$headers|g" \
    -e "s|/opt/python/cp311-cp311/lib/python3.11/site-packages|$prefix_packages|g"

  # r2r links the library that chooses a middleware, and the wheels have only the one middleware.
  ln -s librmw_fastrtps_cpp.so "$prefix/lib/librmw_implementation.so"

  # The C libraries depend on the Python bindings, which only a Python process can load.
  for library in "$prefix"/lib/*.so; do
    [[ $library == *generator_py* || -L $library ]] && continue
    for needed in $(patchelf --print-needed "$library" | grep generator_py); do
      patchelf --remove-needed "$needed" "$library"
    done
  done
}

use_prefix() {
  local folder
  unless_done "$prefix.done" "$prefix $(cat "$support"/{prefix.sh,ros-requirements.txt} | cksum)" install_prefix
  export ROS_DISTRO=jazzy ROS_VERSION=2 ROS_PYTHON_VERSION=3
  export AMENT_PREFIX_PATH=$prefix CMAKE_PREFIX_PATH=$prefix
  prepend PATH "$prefix/bin"
  for folder in "$prefix_packages"/ros_*.libs "$prefix/lib"; do
    prepend LD_LIBRARY_PATH "$folder"
  done
}
