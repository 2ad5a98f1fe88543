# An example. Copy it, and replace each number with one measured on your robot:
# the suite's guarantee is only as good as these facts. `safety check -c FILE` shows what they imply.
# Units are metres, seconds and radians. A key that is commented out shows its default or an example.

robot:                       # none of the physical facts has a default
  frame: base_link           # the footprint, the mounts and the commands are in this frame
  drive: differential        # or ackermann, or omni
  footprint: [[0.5, 0.35], [0.5, -0.35], [-0.5, -0.35], [-0.5, 0.35]]
  # masks: [[[-0.5, 0.1], [-0.4, 0.1], [-0.4, -0.1], [-0.5, -0.1]]]   # own parts that a lidar sees
  height: 1.0                # it passes under anything higher than this
  ground: 0.0                # where level ground is; negative if the frame is at the axle
  max_speed: 2.0             # faster commands are scaled down
  max_turn_rate: 1.5
  braking: 1.0               # what it can always do: loaded, wet and downhill
  holds_curvature: false     # true only if it stays on its arc all the way to rest
  speed_error: 0.02          # the most by which it overshoots a commanded speed
  actuation_delay: 0.1       # the longest wait between a command and its effect
  command_timeout: 0.5       # the base's own watchdog, which stops it if the suite dies

envelope:
  margin: 0.2                # it comes to rest at least this far before an obstacle
  side_margin: 0.05          # and passes things no closer than this
  obstacle_speed: 0.0        # allow for things that come towards it this fast; a walk is 1.6
  min_object: {width: 0.07, height: 0.4}   # space is clear once a thing this small would have shown
  blind_speed: 0.3           # the limit into space that no lidar has cleared; 0 forbids it
  # ground_tolerance: 0.1    # returns up to this high are the ground
  # memory: 20               # how long what has dropped out of view is remembered

# terrain:                   # for clouds; these values are the defaults
#   max_grade: 0.2           # the steepest ground, as rise over run
#   vegetation_height: 0.0   # plants up to this high are driven over
#   leaves: 0.0              # how far leaves may reach in over each side
#   confirm_scans: 3         # a lone return must last this many sweeps, unlike rain

# zones:                     # on top of the envelope
#   people: {radius: 2.0, action: limit, max_speed: 0.5}

# profiles:                  # one holds while safety/profile keeps naming it
#   dock: {margin: 0.05, contact_speed: 0.05, max_speed: 0.2, zones: []}

command:
  input: {topic: /cmd_vel_in, stamped: false, timeout: 0.5}   # from the planner or twist_mux
  output: {topic: /cmd_vel, stamped: false}                   # nothing else may publish this

odometry:                    # from the wheels or a local filter, which never jump as GPS does
  topic: /odom
  rate: 20
  speed_error: 0.02          # the most by which it understates the speed

lidars:                      # one or more, under names of your choice
  front:
    topic: /scan
    type: scan               # LaserScan; `cloud` for PointCloud2, `range` for Range, or `livox`
    rate: 10
    range_error: 0.03        # the most by which it overstates a range
    mount: {xyz: [0.0, 0.0, 0.3], rpy: [0, 0, 0]}   # without it, /tf and /tf_static place the lidar
    # zero_means: unknown    # `clear` if the driver sends 0 or NaN for a beam that hit nothing
    # trusted_range: 8.0     # how far such a beam counts as clear; by default the scan's range_max
    # empty_scan: bad        # `ok` if a sweep with no return at all is normal where you work
    # field_of_view: 6.283   # these two serve `safety check` and the simulator
    # resolution: 0.00436
    # The odometry and the cameras take these three as well.
    # timeout: 0.35          # the longest silence; by default 3.5 periods, and at least 0.3
    # stamps: header         # `arrival` if the sensor's clock cannot be trusted
    # stamp_offset: 0.0      # added to each message's time

# Everything from here on may be left out. docs/configuration.md has the remaining keys.

cameras:
  stereo:
    left: /stereo/left/image_raw
    right: /stereo/right/image_raw   # leave it out for a single camera
    rate: 10
    # bits: 12               # if 16-bit samples use only their lower bits
    # rules: camera.visal    # your own rule file, from this file's folder

estop:
  topic: safety/estop        # a Bool; true latches the stop until safety/reset is called
  # rate: 10                 # if it is a heartbeat, so that silence stops the robot too

override:                    # lets a person drive a robot with a broken sensor home
  topic: /rescue
  enable: /enable            # a Bool that must keep saying true
  # button: 5                # or a Joy on which this button is held
  max_speed: 0.3

black_box:                   # these values are the defaults
  record: stops              # or all, or off
  quota_mb: 2000

# realtime: {priority: 50, cpus: [4, 5], lock_memory: true}

decision:                    # these values are the defaults
  hold: 0.1                  # how long one admitted command lasts
  resume_after: 2.0          # how long all must be well before it moves again
  latch_after: 30.0          # a fault that lasts this long needs a reset
  slow_speed: 0.5            # the limit while a check warns
  ramp: 1.0                  # how fast the limit rises after a stop, in m/s^2
  reactions: {}              # such as {stereo: {bad: slow}, stereo.frozen: {bad: stop}}
