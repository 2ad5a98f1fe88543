//! What ROS conventions say about a topic's name and type.

use safety_bag::Topic;
use safety_wire::Cloud;

/// The last part of a name.
pub(crate) fn last_part(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or(name)
}

pub(crate) fn is_static_transforms(name: &str) -> bool {
    last_part(name) == "tf_static"
}

/// For a sensor's topic that the suite cannot read as it is: why, and how to convert it.
pub(crate) fn conversion(topic: &Topic) -> Option<String> {
    let Topic { name, type_name, messages: 1.., .. } = topic else { return None };
    let (package, kind) = (type_name.split('/').next()?, last_part(type_name));
    let is_packets = kind.contains("Packet")
        || matches!(kind, "VelodyneScan" | "PandarScan" | "UdpFrame")
        || (package.starts_with("livox") && kind == "CustomMsg" && type_name != Cloud::LIVOX);
    let remedy = match kind {
        "FFMPEGPacket" => "`ros2 run image_transport republish`",
        "CompressedPointCloud2" => "`ros2 run point_cloud_transport republish`",
        _ if is_packets && !name.contains("imu") => "its driver's converter to PointCloud2",
        _ => return None,
    };
    Some(format!(
        "{name} is not evaluated: {type_name} is not read; play the bag through {remedy} and \
         record the result"
    ))
}
