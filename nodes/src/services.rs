//! The reset and parameter services.
//!
//! A reply waits for its client to be discovered, holding a lock that r2r's spin also takes. So the
//! services belong to a hidden node with a thread of its own. r2r's parameter handler cannot serve
//! another node's name, and panics when a reply fails.

use std::future::ready;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::Result;
use futures::StreamExt;
use r2r::rcl_interfaces::msg::{ListParametersResult, ParameterDescriptor, SetParametersResult};
use r2r::rcl_interfaces::srv::{
    DescribeParameters, GetParameterTypes, GetParameters, ListParameters, SetParameters,
    SetParametersAtomically,
};
use r2r::std_srvs::srv::Trigger;
use r2r::{QosProfile, WrappedServiceTypeSupport};
use safety_suite::Node;
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use crate::settings::Settings;

/// How soon the thread notices that it is to stop.
const SPIN: Duration = Duration::from_millis(200);
const REFUSAL: &str = "the suite reads its parameters only at start: launch it again";

/// Reset requests, each as the place for its answer.
pub type Resets = mpsc::Receiver<oneshot::Sender<Result<String, String>>>;

pub struct Services(JoinHandle<()>);

impl Services {
    /// Serves on behalf of the node called `name`, until `stop`.
    pub fn start(
        context: r2r::Context,
        name: &str,
        settings: &Settings,
        node: &Node,
        stop: &CancellationToken,
    ) -> Result<(Self, Resets)> {
        let mut ros = r2r::Node::create(context, &format!("_{name}_services"), "")?;
        serve_parameters(&mut ros, name, settings)?;

        let (requests, resets) = mpsc::channel(1);
        if let Some(service) = &node.reset_service {
            serve::<Trigger::Service, _>(&mut ros, service, move |_| reset(requests.clone()))?;
        }

        let stop = stop.clone();
        let thread = thread::spawn(move || {
            while !stop.is_cancelled() {
                ros.spin_once(SPIN);
            }
        });
        Ok((Self(thread), resets))
    }

    pub fn join(self) {
        // A panic there has been printed already.
        let _ = self.0.join();
    }
}

async fn reset(
    requests: mpsc::Sender<oneshot::Sender<Result<String, String>>>,
) -> Trigger::Response {
    let (reply, answer) = oneshot::channel();
    // If this fails the reply is dropped, which ends the wait for it.
    drop(requests.send(reply).await);
    let answer = answer.await.unwrap_or_else(|_| Err("the node is shutting down".into()));
    let success = answer.is_ok();
    // A cause may quote a message, and r2r panics on a NUL.
    Trigger::Response { success, message: answer.unwrap_or_else(|why| why).replace('\0', " ") }
}

fn serve_parameters(ros: &mut r2r::Node, node: &str, settings: &Settings) -> Result<()> {
    let parameters = Arc::new(settings.parameters());
    let names: Vec<String> = parameters.iter().map(|(name, _)| name.to_string()).collect();
    let value = move |wanted: &String| {
        let found = parameters.iter().find(|(name, _)| name == wanted);
        found.map(|(_, value)| value.clone()).unwrap_or_default()
    };
    let refusal = || SetParametersResult { successful: false, reason: REFUSAL.into() };
    let path = |service| format!("{node}/{service}");

    serve::<ListParameters::Service, _>(ros, &path("list_parameters"), move |request| {
        let wanted =
            |name: &&String| request.prefixes.is_empty() || request.prefixes.contains(name);
        let names = names.iter().filter(wanted).cloned().collect();
        ready(ListParameters::Response { result: ListParametersResult { names, prefixes: vec![] } })
    })?;
    let get = value.clone();
    serve::<GetParameters::Service, _>(ros, &path("get_parameters"), move |request| {
        ready(GetParameters::Response { values: request.names.iter().map(&get).collect() })
    })?;
    let get = value.clone();
    serve::<GetParameterTypes::Service, _>(ros, &path("get_parameter_types"), move |request| {
        let types = request.names.iter().map(|name| get(name).type_).collect();
        ready(GetParameterTypes::Response { types })
    })?;
    serve::<DescribeParameters::Service, _>(ros, &path("describe_parameters"), move |request| {
        let descriptors = request.names.iter().map(|name| ParameterDescriptor {
            name: name.clone(),
            type_: value(name).type_,
            read_only: true,
            ..Default::default()
        });
        ready(DescribeParameters::Response { descriptors: descriptors.collect() })
    })?;
    serve::<SetParameters::Service, _>(ros, &path("set_parameters"), move |request| {
        ready(SetParameters::Response { results: vec![refusal(); request.parameters.len()] })
    })?;
    serve::<SetParametersAtomically::Service, _>(
        ros,
        &path("set_parameters_atomically"),
        move |_| ready(SetParametersAtomically::Response { result: refusal() }),
    )
}

fn serve<S, Answer>(
    ros: &mut r2r::Node,
    name: &str,
    answer: impl Fn(&S::Request) -> Answer + Send + 'static,
) -> Result<()>
where
    S: WrappedServiceTypeSupport + 'static,
    Answer: Future<Output = S::Response> + Send,
{
    let name = name.to_owned();
    let mut requests = ros.create_service::<S>(&name, QosProfile::services_default())?.boxed();
    tokio::spawn(async move {
        while let Some(request) = requests.next().await {
            let response = answer(&request.message);
            if let Err(error) = request.respond(response.await) {
                tracing::warn!("cannot answer a call of {name}: {error}");
            }
        }
    });
    Ok(())
}
