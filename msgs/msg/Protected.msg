# A report from one of the suite's nodes to `decision`, behind an E2E profile 7 header. It is
# carried as bytes because a CRC does not survive a second serialisation.

uint8[] data
