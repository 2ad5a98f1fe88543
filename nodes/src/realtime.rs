//! Priority, cores and locked memory for this process.
#![allow(unsafe_code, reason = "calls the C library's scheduling interface")]

use std::{fs, io};

use anyhow::{Context, Result};
use safety_suite::config::Realtime;

use crate::settings::BadInput;

const PRIORITY_REMEDY: &str = "raise `ulimit -r`, or use the systemd unit";
const MEMORY_REMEDY: &str = "raise `ulimit -l`, or use the systemd unit";
/// `decision`'s priority unless one is set: just under that of ros2_control's loop. Its work is
/// small and fixed, so it cannot crowd out the robot's other programs.
const USUAL_PRIORITY: i32 = 49;

/// Applies the settings to every thread, since those of DDS carry the messages. Later threads
/// inherit them. It fails where they are not permitted, as the user counts on them.
pub fn apply(settings: &Realtime, node: &str) -> Result<()> {
    let refused =
        |key: &str, remedy: &str| BadInput(format!("realtime.{key} is refused ({remedy})"));
    let threads = threads()?;
    let set_all = |priority| threads.iter().try_for_each(|&thread| set_priority(thread, priority));
    // A busy camera monitor must never delay a stop.
    let rank = ["decision", "envelope"].iter().position(|&name| name == node).unwrap_or(2);
    match settings.priority {
        Some(0) => {}
        Some(priority) => set_all(i32::from(priority) - rank as i32)
            .with_context(|| refused("priority", PRIORITY_REMEDY))?,
        None if rank == 0 && set_all(USUAL_PRIORITY).is_err() => tracing::warn!(
            "without real-time priority, a busy computer can delay a stop: {PRIORITY_REMEDY}"
        ),
        None => {}
    }
    for &thread in &threads {
        if !settings.cpus.is_empty() {
            set_cores(thread, &settings.cpus)
                .with_context(|| refused("cpus", "it names none of this machine's cores"))?;
        }
    }
    if settings.lock_memory {
        // Pages are locked as they are first used, or each thread's whole stack would be.
        // SAFETY: it takes no pointer.
        check(unsafe { libc::mlockall(libc::MCL_CURRENT | libc::MCL_FUTURE | libc::MCL_ONFAULT) })
            .with_context(|| refused("lock_memory", MEMORY_REMEDY))?;
    }
    if rank == 0
        && let Err(error) = lock_code()
    {
        tracing::warn!("a slow disk can delay a stop ({error}): {MEMORY_REMEDY}");
    }
    Ok(())
}

/// Keeps the program and its libraries in memory, for all nodes. The code of a stop runs seldom, so
/// it is the first that the kernel would drop, and would have to be read from disk when needed.
fn lock_code() -> Result<()> {
    for line in fs::read_to_string("/proc/self/maps")?.lines() {
        let words: Vec<_> = line.split([' ', '-']).take(3).collect();
        if let [start, end, rights] = words[..]
            && rights.starts_with('r')
            && line.contains(" /")
        {
            let (start, end) = (usize::from_str_radix(start, 16)?, usize::from_str_radix(end, 16)?);
            // SAFETY: it changes no memory, and fails for a range that is not mapped.
            check(unsafe { libc::mlock(std::ptr::without_provenance(start), end - start) })?;
        }
    }
    Ok(())
}

fn threads() -> Result<Vec<libc::pid_t>> {
    let tasks = fs::read_dir("/proc/self/task")?;
    tasks.map(|task| Ok(task?.file_name().to_string_lossy().parse()?)).collect()
}

/// Round robin, since under `SCHED_FIFO` a thread of DDS that spins would shut out its equals.
fn set_priority(thread: libc::pid_t, sched_priority: i32) -> io::Result<()> {
    let parameters = libc::sched_param { sched_priority };
    // SAFETY: the parameters outlive the call.
    check(unsafe { libc::sched_setscheduler(thread, libc::SCHED_RR, &parameters) })
}

fn set_cores(thread: libc::pid_t, cores: &[u16]) -> io::Result<()> {
    // SAFETY: all zeros is the empty set, `CPU_SET` checks its index, and the size is the set's.
    check(unsafe {
        let mut set = std::mem::zeroed();
        cores.iter().for_each(|&core| libc::CPU_SET(core.into(), &mut set));
        libc::sched_setaffinity(thread, size_of_val(&set), &set)
    })
}

/// A thread that has ended since it was listed needs nothing.
fn check(status: i32) -> io::Result<()> {
    let error = io::Error::last_os_error();
    if status == 0 || error.raw_os_error() == Some(libc::ESRCH) { Ok(()) } else { Err(error) }
}
