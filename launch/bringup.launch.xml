<?xml version="1.0"?>
<launch>
  <arg name="config" default="$(env SAFETY_CONFIG '')"
       description="The robot's YAML file. Without one, a simulated robot runs in /demo."/>
  <arg name="namespace" default="" description="Namespace of the nodes and of relative topics"/>
  <arg name="use_sim_time" default="false" description="Take ROS time from /clock"/>
  <arg name="shadow" default="false" description="Give every verdict and publish no command"/>

  <group>
    <!-- The demo ignores `namespace`, so that its example numbers never drive a real base. -->
    <let name="demo" value="$(eval '&quot;$(var config)&quot; == &quot;&quot;')"/>
    <push-ros-namespace namespace="/demo" if="$(var demo)"/>
    <push-ros-namespace namespace="$(var namespace)" unless="$(var demo)"/>

    <set_env name="SAFETY_CONFIG" value="$(var config)"/>
    <set_parameter name="use_sim_time" value="$(var use_sim_time)"/>
    <set_parameter name="shadow" value="$(var shadow)"/>

    <node pkg="safety" exec="decision" output="screen" respawn="true" respawn_delay="1.0"/>
    <node pkg="safety" exec="envelope" output="screen" respawn="true" respawn_delay="1.0"/>
    <node pkg="safety" exec="lidar_monitor" output="screen" respawn="true" respawn_delay="1.0"/>
    <node pkg="safety" exec="odometry_monitor" output="screen" respawn="true" respawn_delay="1.0"/>
    <node pkg="safety" exec="camera_monitor" output="screen" respawn="true" respawn_delay="1.0"/>
    <node pkg="safety" exec="spec_monitor" output="screen" respawn="true" respawn_delay="1.0"/>
    <node pkg="safety" exec="stream_node" output="screen" respawn="true" respawn_delay="1.0"/>
    <node pkg="safety" exec="e2e_protect" output="screen" respawn="true" respawn_delay="1.0"/>
    <node pkg="safety" exec="e2e_checker" output="screen" respawn="true" respawn_delay="1.0"/>
    <node pkg="safety" exec="black_box" output="screen" respawn="true" respawn_delay="1.0"/>
    <node pkg="safety" exec="speed_limit" output="screen" respawn="true" respawn_delay="1.0"/>
    <node pkg="safety" exec="sim" output="screen" respawn="true" respawn_delay="1.0" if="$(var demo)"/>
  </group>
</launch>
