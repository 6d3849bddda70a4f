"""The px4_msgs that the locator reads (PX4 v1.17), for machines that lack the package."""


def _fields(listing: str) -> tuple[str, ...]:
    """`float32 x y; bool valid` stands for three fields."""
    groups = (group.split() for group in listing.split(";"))
    return tuple(f"{kind} {name}" for kind, *names in groups for name in names)


# Each message's name, and the lines of its .msg file. Of the constants, only the version is kept.
PX4_MSGS: dict[str, tuple[str, ...]] = {
    "VehicleOdometry": _fields(
        "uint32 MESSAGE_VERSION=0; uint64 timestamp timestamp_sample; uint8 pose_frame; "
        "float32[3] position; float32[4] q; uint8 velocity_frame; float32[3] velocity "
        "angular_velocity position_variance orientation_variance velocity_variance; uint8 "
        "reset_counter; int8 quality"
    ),
    "VehicleGlobalPosition": _fields(
        "uint32 MESSAGE_VERSION=0; uint64 timestamp timestamp_sample; float64 lat lon; float32 "
        "alt alt_ellipsoid; bool lat_lon_valid alt_valid; float32 delta_alt delta_terrain; "
        "uint8 lat_lon_reset_counter alt_reset_counter terrain_reset_counter; float32 eph epv "
        "terrain_alt; bool terrain_alt_valid dead_reckoning"
    ),
    "VehicleLocalPosition": _fields(
        "uint32 MESSAGE_VERSION=1; uint64 timestamp timestamp_sample; bool xy_valid z_valid "
        "v_xy_valid v_z_valid; float32 x y z; float32[2] delta_xy; uint8 xy_reset_counter; "
        "float32 delta_z; uint8 z_reset_counter; float32 vx vy vz z_deriv; float32[2] "
        "delta_vxy; uint8 vxy_reset_counter; float32 delta_vz; uint8 vz_reset_counter; float32 "
        "ax ay az heading heading_var unaided_heading delta_heading; uint8 "
        "heading_reset_counter; bool heading_good_for_control; float32 tilt_var; bool xy_global"
        " z_global; uint64 ref_timestamp; float64 ref_lat ref_lon; float32 ref_alt; bool "
        "dist_bottom_valid; float32 dist_bottom dist_bottom_var delta_dist_bottom; uint8 "
        "dist_bottom_reset_counter dist_bottom_sensor_bitfield; float32 eph epv evh evv; bool "
        "dead_reckoning; float32 vxy_max vz_max hagl_min hagl_max_z hagl_max_xy"
    ),
    "GimbalDeviceAttitudeStatus": _fields(
        "uint64 timestamp; uint8 target_system target_component; uint16 device_flags; "
        "float32[4] q; float32 angular_velocity_x angular_velocity_y angular_velocity_z; uint32"
        " failure_flags; float32 delta_yaw delta_yaw_velocity; uint8 gimbal_device_id; bool "
        "received_from_mavlink"
    ),
}
