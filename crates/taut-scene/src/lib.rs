//! Plain data that describes a physics scene and its recording, for any engine.
