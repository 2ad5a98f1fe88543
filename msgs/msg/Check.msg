# One check's result.

string source    # a sensor's name in the configuration, or a part of the suite
string name
string part      # such as a stereo camera's eye; usually empty
string level     # ok, warn, unchecked or bad
float64 value
float64 limit
bool latches     # whether it latches the stop if it stays bad
string detail    # what is wrong; empty when all is well
