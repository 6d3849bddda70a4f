<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS for camera frames. Its default shared-memory segment, 512 kB, is smaller than one
     frame, so it loses best-effort frames and delays reliable ones. The sender owns the segment:
     set FASTRTPS_DEFAULT_PROFILES_FILE to this file for the camera's driver as well as the node. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>large_shared_memory</transport_id>
      <type>SHM</type>
      <maxMessageSize>8388608</maxMessageSize>
      <segment_size>67108864</segment_size>
    </transport_descriptor>
    <!-- Other computers and PX4's uXRCE-DDS agent need UDP. -->
    <transport_descriptor>
      <transport_id>udp</transport_id>
      <type>UDPv4</type>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="camera_frames" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>large_shared_memory</transport_id>
        <transport_id>udp</transport_id>
      </userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
    </rtps>
  </participant>
</profiles>
