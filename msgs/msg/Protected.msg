# An E2E header and what it protects: a node's report to `decision`, or the sender's time and any
# serialised message (docs/e2e.md). A CRC does not survive a second serialisation, so these are bytes.

uint8[] data
