<?xml version="1.0"?>
<package format="3">
  <name>@NAME@</name>
  <version>@VERSION@</version>
  <description>Interfaces, generated from their field lists</description>
  <maintainer email="maintainers@example.com">uav_vehicle_detect maintainers</maintainer>
  <license>Apache-2.0</license>
  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>rosidl_default_generators</buildtool_depend>
  <depend>geometry_msgs</depend>
  <depend>std_msgs</depend>
  <member_of_group>rosidl_interface_packages</member_of_group>
</package>
