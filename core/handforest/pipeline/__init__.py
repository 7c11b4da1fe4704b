"""From a frame to its hands, one at a time or as a stream."""
