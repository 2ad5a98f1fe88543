# The worst level among one source's checks.

string name
string level     # ok, warn, unchecked or bad
