//! The fields of common message types, so that neither reading them nor viewing a bag of them
//! needs ROS packages.

use std::fmt::Write;

use crate::layout::{short_type_name, statements};

macro_rules! ours {
    ($name:literal) => {
        (
            concat!("safety_msgs/", $name),
            include_str!(concat!("../../../../msgs/msg/", $name, ".msg")),
        )
    };
}

const OURS: [(&str, &str); 4] =
    [ours!("Check"), ours!("Protected"), ours!("Source"), ours!("SuiteState")];

/// Each type's fields in the order of the wire, between commas.
const STANDARD: &[(&str, &str)] = &[
    ("builtin_interfaces/Duration", "int32 sec, uint32 nanosec"),
    ("builtin_interfaces/Time", "int32 sec, uint32 nanosec"),
    ("diagnostic_msgs/DiagnosticArray", "std_msgs/Header header, DiagnosticStatus[] status"),
    (
        "diagnostic_msgs/DiagnosticStatus",
        "byte level, string name, string message, string hardware_id, KeyValue[] values",
    ),
    ("diagnostic_msgs/KeyValue", "string key, string value"),
    ("geometry_msgs/Point", "float64 x, float64 y, float64 z"),
    ("geometry_msgs/Point32", "float32 x, float32 y, float32 z"),
    ("geometry_msgs/Polygon", "Point32[] points"),
    ("geometry_msgs/PolygonStamped", "std_msgs/Header header, Polygon polygon"),
    ("geometry_msgs/Pose", "Point position, Quaternion orientation"),
    ("geometry_msgs/PoseStamped", "std_msgs/Header header, Pose pose"),
    ("geometry_msgs/PoseWithCovariance", "Pose pose, float64[36] covariance"),
    ("geometry_msgs/Quaternion", "float64 x, float64 y, float64 z, float64 w"),
    ("geometry_msgs/Transform", "Vector3 translation, Quaternion rotation"),
    (
        "geometry_msgs/TransformStamped",
        "std_msgs/Header header, string child_frame_id, Transform transform",
    ),
    ("geometry_msgs/Twist", "Vector3 linear, Vector3 angular"),
    ("geometry_msgs/TwistStamped", "std_msgs/Header header, Twist twist"),
    ("geometry_msgs/TwistWithCovariance", "Twist twist, float64[36] covariance"),
    ("geometry_msgs/Vector3", "float64 x, float64 y, float64 z"),
    (
        "livox_ros_driver2/CustomMsg",
        "std_msgs/Header header, uint64 timebase, uint32 point_num, uint8 lidar_id, uint8[3] rsvd, \
         CustomPoint[] points",
    ),
    (
        "livox_ros_driver2/CustomPoint",
        "uint32 offset_time, float32 x, float32 y, float32 z, uint8 reflectivity, uint8 tag, \
         uint8 line",
    ),
    (
        "nav_msgs/Odometry",
        "std_msgs/Header header, string child_frame_id, geometry_msgs/PoseWithCovariance pose, \
         geometry_msgs/TwistWithCovariance twist",
    ),
    (
        "sensor_msgs/BatteryState",
        "std_msgs/Header header, float32 voltage, float32 temperature, float32 current, \
         float32 charge, float32 capacity, float32 design_capacity, float32 percentage, \
         uint8 power_supply_status, uint8 power_supply_health, uint8 power_supply_technology, \
         bool present, float32[] cell_voltage, float32[] cell_temperature, string location, \
         string serial_number",
    ),
    ("sensor_msgs/CompressedImage", "std_msgs/Header header, string format, uint8[] data"),
    (
        "sensor_msgs/Image",
        "std_msgs/Header header, uint32 height, uint32 width, string encoding, \
         uint8 is_bigendian, uint32 step, uint8[] data",
    ),
    (
        "sensor_msgs/Imu",
        "std_msgs/Header header, geometry_msgs/Quaternion orientation, \
         float64[9] orientation_covariance, geometry_msgs/Vector3 angular_velocity, \
         float64[9] angular_velocity_covariance, geometry_msgs/Vector3 linear_acceleration, \
         float64[9] linear_acceleration_covariance",
    ),
    (
        "sensor_msgs/JointState",
        "std_msgs/Header header, string[] name, float64[] position, float64[] velocity, \
         float64[] effort",
    ),
    ("sensor_msgs/Joy", "std_msgs/Header header, float32[] axes, int32[] buttons"),
    (
        "sensor_msgs/LaserScan",
        "std_msgs/Header header, float32 angle_min, float32 angle_max, float32 angle_increment, \
         float32 time_increment, float32 scan_time, float32 range_min, float32 range_max, \
         float32[] ranges, float32[] intensities",
    ),
    (
        "sensor_msgs/NavSatFix",
        "std_msgs/Header header, NavSatStatus status, float64 latitude, float64 longitude, \
         float64 altitude, float64[9] position_covariance, uint8 position_covariance_type",
    ),
    ("sensor_msgs/NavSatStatus", "int8 status, uint16 service"),
    (
        "sensor_msgs/PointCloud2",
        "std_msgs/Header header, uint32 height, uint32 width, PointField[] fields, \
         bool is_bigendian, uint32 point_step, uint32 row_step, uint8[] data, bool is_dense",
    ),
    ("sensor_msgs/PointField", "string name, uint32 offset, uint8 datatype, uint32 count"),
    (
        "sensor_msgs/Range",
        "std_msgs/Header header, uint8 radiation_type, float32 field_of_view, float32 min_range, \
         float32 max_range, float32 range, float32 variance",
    ),
    ("sensor_msgs/Temperature", "std_msgs/Header header, float64 temperature, float64 variance"),
    ("std_msgs/Bool", "bool data"),
    ("std_msgs/ColorRGBA", "float32 r, float32 g, float32 b, float32 a"),
    ("std_msgs/Float32", "float32 data"),
    ("std_msgs/Float64", "float64 data"),
    ("std_msgs/Header", "builtin_interfaces/Time stamp, string frame_id"),
    ("std_msgs/Int32", "int32 data"),
    ("std_msgs/String", "string data"),
    ("tf2_msgs/TFMessage", "geometry_msgs/TransformStamped[] transforms"),
    (
        "visualization_msgs/Marker",
        "std_msgs/Header header, string ns, int32 id, int32 type, int32 action, \
         geometry_msgs/Pose pose, geometry_msgs/Vector3 scale, std_msgs/ColorRGBA color, \
         builtin_interfaces/Duration lifetime, bool frame_locked, geometry_msgs/Point[] points, \
         std_msgs/ColorRGBA[] colors, string texture_resource, \
         sensor_msgs/CompressedImage texture, UVCoordinate[] uv_coordinates, string text, \
         string mesh_resource, MeshFile mesh_file, bool mesh_use_embedded_materials",
    ),
    ("visualization_msgs/MarkerArray", "Marker[] markers"),
    ("visualization_msgs/MeshFile", "string filename, uint8[] data"),
    ("visualization_msgs/UVCoordinate", "float32 u, float32 v"),
];

/// The `ros2msg` schema of a type such as `std_msgs/msg/Bool`: its fields, and then those of every
/// type within it.
pub fn schema(type_name: &str) -> Option<String> {
    let mut names = vec![short_type_name(type_name)];
    let mut text = String::new();
    let mut done = 0;
    while let Some(name) = names.get(done).cloned() {
        if done > 0 {
            writeln!(text, "{}\nMSG: {name}", "=".repeat(80)).ok()?;
        }
        let (package, _) = name.split_once('/')?;
        for field in fields(&name)? {
            writeln!(text, "{field}").ok()?;
            let inner = match field.split([' ', '[']).next()? {
                inner if inner.contains('/') => inner.into(),
                inner if inner.starts_with(char::is_uppercase) => format!("{package}/{inner}"),
                _ => continue,
            };
            if !names.contains(&inner) {
                names.push(inner);
            }
        }
        done += 1;
    }
    Some(text)
}

/// The `.msg` text of a common type such as `std_msgs/Bool`.
pub fn known_definition(name: &str) -> Option<String> {
    Some(fields(name)?.join("\n"))
}

fn fields(name: &str) -> Option<Vec<&'static str>> {
    let find = |table: &[(&str, &'static str)]| Some(table.iter().find(|t| t.0 == name)?.1);
    if let Some(fields) = find(STANDARD) {
        return Some(fields.split(", ").collect());
    }
    Some(statements(find(&OURS)?).collect())
}
