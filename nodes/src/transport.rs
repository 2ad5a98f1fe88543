//! Makes DDS carry this process's messages over UDP, with room for large ones.
//!
//! Fast DDS's shared memory does not outlive a killed process well. A writer sleeps for a third of
//! a second on a port whose reader has died, and a reader can be cut off from a writer for good.
//! Its stock segment also holds less than one 720p frame.
#![allow(unsafe_code, reason = "sets the environment and the sockets of a C library")]

use std::{env, fs, io};

use libc::{SO_DOMAIN, SO_RCVBUF, SO_RCVBUFFORCE, SO_SNDBUF, SOL_SOCKET, c_int, socklen_t};

/// Bytes. Linux doubles it, so two pairs of 1080p colour frames fit.
const BUFFER: c_int = 16 << 20;
/// Where discovery is limited to localhost, ROS adds shared memory whatever the transports are.
/// Under this profile nobody sends to us through it. The path starts at the program's folder.
const PROFILE: &str = "../../share/safety/config/receive-by-udp.xml";

/// Leaves alone what the user has set. It must be called before any thread starts.
pub fn choose() {
    let profile = env::current_exe().unwrap_or_default().with_file_name(PROFILE);
    let is_unset = |name| env::var_os(name).is_none_or(|value| value.is_empty());
    if !is_unset("FASTDDS_BUILTIN_TRANSPORTS") {
        return;
    }
    // SAFETY: the process has one thread.
    unsafe {
        env::set_var("FASTDDS_BUILTIN_TRANSPORTS", "UDPv4");
        if is_unset("FASTRTPS_DEFAULT_PROFILES_FILE") && is_unset("FASTDDS_DEFAULT_PROFILES_FILE") {
            env::set_var("FASTRTPS_DEFAULT_PROFILES_FILE", profile);
        }
    }
}

/// Enlarges the buffers of the sockets that DDS has opened, as far as `net.core.rmem_max` and
/// `wmem_max` allow; root may receive beyond that. Sending needs room too: packets for a viewer that
/// has left the wireless network wait in the same socket as those for the base.
pub fn widen() -> io::Result<()> {
    let files = fs::read_dir("/proc/self/fd")?.flatten();
    for socket in files.filter_map(|file| file.file_name().to_str()?.parse().ok()) {
        if !matches!(option(socket, SO_DOMAIN), Some(libc::AF_INET | libc::AF_INET6)) {
            continue;
        }
        for (read, write) in
            [(SO_RCVBUF, SO_RCVBUF), (SO_RCVBUF, SO_RCVBUFFORCE), (SO_SNDBUF, SO_SNDBUF)]
        {
            if option(socket, read).is_some_and(|size| size < BUFFER) {
                let (value, size) = (BUFFER, size_of::<c_int>() as socklen_t);
                // SAFETY: the value has that size. A refusal leaves the socket as it was.
                unsafe {
                    libc::setsockopt(socket, SOL_SOCKET, write, (&raw const value).cast(), size)
                };
            }
        }
    }
    Ok(())
}

/// None if the file is no socket.
fn option(socket: c_int, name: c_int) -> Option<c_int> {
    let (mut value, mut size) = (0, size_of::<c_int>() as socklen_t);
    // SAFETY: the kernel writes at most `size` bytes.
    let status =
        unsafe { libc::getsockopt(socket, SOL_SOCKET, name, (&raw mut value).cast(), &mut size) };
    (status == 0).then_some(value)
}
