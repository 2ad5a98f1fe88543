<?xml version="1.0" encoding="UTF-8"?>
<!-- The nodes' own Fast DDS profile, unless FASTRTPS_DEFAULT_PROFILES_FILE names another. They offer
     only UDP addresses, so that nobody sends to them through shared memory. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <participant profile_name="receive_by_udp" is_default_profile="true">
    <rtps>
      <defaultUnicastLocatorList>
        <locator><udpv4/></locator>
      </defaultUnicastLocatorList>
    </rtps>
  </participant>
</profiles>
