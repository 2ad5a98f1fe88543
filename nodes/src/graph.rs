//! Asks the ROS graph who is on a topic, through rcl.
//!
//! r2r cannot list subscribers or resolve a remapped name, and its list of topic types reads out
//! of bounds when a topic has two, which is the case to be reported. It also hides its rcl
//! handles, so this joins the graph with a context of its own.
#![allow(unsafe_code, reason = "calls rcl's C interface")]

use std::ffi::{CStr, CString, c_char};
use std::os::unix::ffi::OsStringExt;

use anyhow::{Context, Result, bail};
use r2r_rcl::*;

use crate::settings::BadInput;

/// What a node is called until its discovery message has arrived.
const UNRESOLVED: &str = "_NODE_NAME_UNKNOWN_";

#[derive(Clone, Copy)]
pub enum Side {
    Publishers,
    Subscribers,
}

/// A publisher or a subscriber.
pub struct Endpoint {
    /// Its node's full name, once that is known.
    pub node: Option<String>,
    pub type_name: String,
    qos: rmw_qos_profile_t,
}

impl Endpoint {
    pub fn is_reliable(&self) -> bool {
        self.qos.reliability == rmw_qos_reliability_policy_t::RMW_QOS_POLICY_RELIABILITY_RELIABLE
    }

    pub fn is_retained(&self) -> bool {
        self.qos.durability
            == rmw_qos_durability_policy_t::RMW_QOS_POLICY_DURABILITY_TRANSIENT_LOCAL
    }

    /// Why this publisher's QoS cannot serve that subscriber's.
    pub fn qos_conflict(&self, subscriber: &Self) -> Option<String> {
        let mut verdict = rmw_qos_compatibility_type_t::RMW_QOS_COMPATIBILITY_OK;
        let mut reason = [0; 512];
        // SAFETY: rmw writes the verdict, and a terminated string no longer than the given size.
        let reason = unsafe {
            let (start, size) = (reason.as_mut_ptr(), reason.len());
            rmw_qos_profile_check_compatible(self.qos, subscriber.qos, &mut verdict, start, size);
            text(start)
        };
        (verdict == rmw_qos_compatibility_type_t::RMW_QOS_COMPATIBILITY_ERROR)
            .then(|| reason.replace("ERROR: ", "").trim_end_matches(';').into())
    }
}

pub struct Graph {
    node: Box<rcl_node_t>,
    /// Boxed because the node points at it.
    context: Box<rcl_context_t>,
}

// SAFETY: rcl handles are tied to no thread, and these have one owner.
unsafe impl Send for Graph {}

impl Graph {
    /// Joins as a node of this name, with the process's namespace and remappings.
    pub fn join(name: &str) -> Result<Self> {
        let name = CString::new(name)?;
        let mut arguments = Vec::new();
        for argument in std::env::args_os() {
            // r2r would panic on it.
            argument.to_str().context(BadInput(format!("{argument:?} is not UTF-8")))?;
            arguments.push(CString::new(argument.into_vec())?);
        }
        let argv: Vec<_> = arguments.iter().map(|argument| argument.as_ptr()).collect();
        // SAFETY: each handle starts zero-initialised as rcl requires, and rcl copies the strings
        // and the options, which outlive the calls.
        unsafe {
            let mut context = Box::new(rcl_get_zero_initialized_context());
            let mut options = rcl_get_zero_initialized_init_options();
            check(rcl_init_options_init(&mut options, rcutils_get_default_allocator()))?;
            let started =
                check(rcl_init(argv.len() as i32, argv.as_ptr(), &options, &mut *context));
            rcl_init_options_fini(&mut options);
            started.context(BadInput("ROS does not start".into()))?;

            let mut node = Box::new(rcl_get_zero_initialized_node());
            let options =
                rcl_node_options_t { enable_rosout: false, ..rcl_node_get_default_options() };
            check(rcl_node_init(&mut *node, name.as_ptr(), c"".as_ptr(), &mut *context, &options))?;
            crate::transport::widen()?;
            Ok(Self { node, context })
        }
    }

    /// A topic's full name, after remapping.
    pub fn resolve(&self, topic: &str) -> Result<String> {
        let bad = || BadInput(format!("{topic:?} is not a valid topic name"));
        let name = CString::new(topic).with_context(bad)?;
        let mut full = std::ptr::null_mut();
        // SAFETY: on success `full` is a string from this allocator, which is freed once copied.
        unsafe {
            let allocator = rcutils_get_default_allocator();
            check(rcl_node_resolve_name(
                &*self.node,
                name.as_ptr(),
                allocator,
                false,
                false,
                &mut full,
            ))
            .with_context(bad)?;
            let resolved = text(full);
            if let Some(free) = allocator.deallocate {
                free(full.cast(), allocator.state);
            }
            Ok(resolved)
        }
    }

    /// Every topic's full name.
    pub fn topics(&self) -> Result<Vec<String>> {
        // SAFETY: on success the array has `size` terminated strings, which are copied before it
        // is freed.
        unsafe {
            let mut allocator = rcutils_get_default_allocator();
            let mut found = rmw_get_zero_initialized_names_and_types();
            check(rcl_get_topic_names_and_types(&*self.node, &mut allocator, false, &mut found))?;
            let names = (0..found.names.size).map(|at| text(*found.names.data.add(at))).collect();
            check(rcl_names_and_types_fini(&mut found))?;
            Ok(names)
        }
    }

    /// One side of a topic, given by its full name.
    pub fn endpoints(&self, topic: &str, side: Side) -> Result<Vec<Endpoint>> {
        let topic = CString::new(topic)?;
        let query = match side {
            Side::Publishers => rcl_get_publishers_info_by_topic,
            Side::Subscribers => rcl_get_subscriptions_info_by_topic,
        };
        // SAFETY: on success the array has `size` entries with terminated strings. They are
        // copied before it is freed with the allocator that made it.
        unsafe {
            let mut allocator = rcutils_get_default_allocator();
            let mut found = rmw_get_zero_initialized_topic_endpoint_info_array();
            check(query(&*self.node, &mut allocator, topic.as_ptr(), false, &mut found))?;
            let endpoints = (0..found.size).map(|index| {
                let info = &*found.info_array.add(index);
                let (namespace, name) = (text(info.node_namespace), text(info.node_name));
                let full_name = format!("{}/{name}", namespace.trim_end_matches('/'));
                Endpoint {
                    node: (name != UNRESOLVED).then_some(full_name),
                    type_name: text(info.topic_type),
                    qos: info.qos_profile,
                }
            });
            let endpoints = endpoints.collect();
            check(rmw_topic_endpoint_info_array_fini(&mut found, &mut allocator))?;
            Ok(endpoints)
        }
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        // SAFETY: both are initialised, and the node ends before the context that it points at.
        unsafe {
            rcl_node_fini(&mut *self.node);
            rcl_shutdown(&mut *self.context);
            rcl_context_fini(&mut *self.context);
        }
    }
}

fn check(code: rcl_ret_t) -> Result<()> {
    if code == RCL_RET_OK as rcl_ret_t {
        return Ok(());
    }
    // SAFETY: the error is this thread's own, and comes by value as a terminated string.
    let reason = unsafe {
        let error = rcutils_get_error_string();
        rcutils_reset_error();
        text(error.str_.as_ptr())
    };
    bail!(reason)
}

/// # Safety
/// `string` must point at a terminated string.
unsafe fn text(string: *const c_char) -> String {
    // SAFETY: the caller promises it.
    unsafe { CStr::from_ptr(string) }.to_string_lossy().into_owned()
}
