"""The facts that the plant has and the configuration states."""

FRONT = 0.5
MARGIN = 0.2
DELAY = 0.1
BRAKING = 1.0
SPEED_ERROR = 0.02
TIMEOUT = 0.5
RANGE_ERROR = 0.03
ODOMETRY_ERROR = 0.02
OUTPUT_RATE = 50


def configuration(stamped_in=False, stamped_out=False):
    return {
        "robot": {
            "frame": "base_link",
            "drive": "differential",
            "footprint": [[FRONT, 0.35], [FRONT, -0.35], [-0.5, -0.35], [-0.5, 0.35]],
            "height": 1.0,
            "ground": 0.0,
            "max_speed": 2.0,
            "max_turn_rate": 1.5,
            "braking": BRAKING,
            "holds_curvature": False,
            "speed_error": SPEED_ERROR,
            "actuation_delay": DELAY,
            "command_timeout": TIMEOUT,
        },
        "envelope": {
            "margin": MARGIN,
            "side_margin": 0.05,
            "obstacle_speed": 0.0,
            "min_object": {"width": 0.07, "height": 0.4},
            "blind_speed": 0.0,
        },
        "command": {
            "input": {"topic": "cmd_vel_in", "stamped": stamped_in},
            "output": {"topic": "cmd_vel", "stamped": stamped_out},
        },
        "odometry": {"topic": "odom", "rate": 20, "speed_error": ODOMETRY_ERROR},
        # Its mount comes from /tf_static, sent before the nodes start.
        "lidars": {
            "front": {"topic": "scan", "type": "scan", "rate": 10, "range_error": RANGE_ERROR}
        },
        "cameras": {"eye": {"left": "image", "rate": 10}},
        "decision": {"resume_after": 0.8},
    }
