# What the suite is doing, and why.

std_msgs/Header header
string mode            # starting, idle, run, slow, stop, latched or override
string cause           # why it slows or stops, in words; empty when all is well
string kind            # of a stop: startup, obstacle or fault; otherwise empty
string source          # of the check behind the cause
string check           # that check's name
float64 speed_limit    # m/s allowed along the commanded arc
Source[] sources
Check[] checks
