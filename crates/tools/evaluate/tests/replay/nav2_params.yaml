# A whole stack in a namespace, in the form of Jazzy and later.
/**:
  ros__parameters:
    enable_stamped_cmd_vel: True
orchard:
  amcl:
    ros__parameters:
      initial_pose: {x: 0.0, y: 0.0}
  controller_server:
    ros__parameters:
      odom_topic: wheels/odometry
  local_costmap:
    local_costmap:
      ros__parameters:
        robot_base_frame: chassis
        robot_radius: 0.9
        footprint: "[ [0.7, 0.4], [0.7, -0.4], [-.5, -0.4], [-.5, 0.4] ]"
        hedge_layer:
          observation_sources: nose
  collision_monitor:
    ros__parameters:
      base_frame_id: chassis
      cmd_vel_in_topic: wanted
      cmd_vel_out_topic: /drive/cmd
      source_timeout: 1.5
      observation_sources: [nose, roof, tail, spare, trees]
      nose: {topic: nose/scan}
      roof: {type: pointcloud, topic: roof/points, min_height: 0.2}
      tail.type: range
      tail.topic: tail/echo
      spare: {type: scan, topic: spare/scan, enabled: False}
      trees: {type: polygon, topic: trunks}
      polygons: [Bumper, Bystanders, Gate, Ahead, BySpeed, Towed]
      Bumper:
        type: polygon
        points: "[[1.0, 0.5], [1.0, -0.5], [0.7, -0.5], [0.7, 0.5]]"
        action_type: stop
        min_points: 2
        sources_names: [nose, spare]
      Bystanders: {type: circle, radius: 2.5, action_type: slowdown, slowdown_ratio: 0.4}
      Gate: {type: circle, radius: 1.5, action_type: limit, linear_limit: 0.25, enabled: false}
      Ahead: {type: polygon, action_type: approach, footprint_topic: outline}
      BySpeed:
        type: velocity_polygon
        action_type: stop
        holonomic: true
        velocity_polygons: [left, slow]
        left:
          points: "[[0.7, 1.2], [0.7, 0.0], [-0.5, 0.0], [-0.5, 1.2]]"
          linear_min: 0.1
          linear_max: 1
          theta_min: -0.2
          theta_max: 0.2
          direction_start_angle: 0.8
          direction_end_angle: 2.4
        slow:
          points: "[[0.8, 0.5], [0.8, -0.5], [-0.6, 0.0]]"
          linear_min: 0.0
          linear_max: 0.1
          theta_min: -1.0
          theta_max: 1.0
      Towed: {type: polygon, action_type: stop, polygon_sub_topic: trailer}
      Old: {type: circle, radius: 3.0, action_type: stop}
