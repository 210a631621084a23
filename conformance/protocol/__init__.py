"""What passes between the suite and a worker. See docs/protocol.md."""
