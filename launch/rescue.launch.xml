<?xml version="1.0"?>
<!-- A joystick for the override: hold button 5 and steer. It needs the packages joy and
     teleop_twist_joy, and the `override` section of config/examples/differential.yaml. -->
<launch>
  <node pkg="joy" exec="joy_node" name="rescue_joy">
    <!-- The enable signal lapses after 0.3 s, so a held button must be repeated. -->
    <param name="autorepeat_rate" value="20.0"/>
  </node>
  <node pkg="teleop_twist_joy" exec="teleop_node" name="rescue_teleop">
    <param name="enable_button" value="5"/>
    <param name="axis_linear.x" value="1"/>
    <param name="axis_angular.yaw" value="0"/>
    <param name="scale_linear.x" value="0.3"/>
    <remap from="cmd_vel" to="rescue"/>
  </node>
</launch>
