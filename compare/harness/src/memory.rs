//! The process's resident memory, which counts the C and C++ engines' allocations as well as Rust's.

/// Measures how far resident memory peaks above its level at the start. Works on Linux only.
pub struct PeakMemory {
    baseline: Option<u64>,
}

impl PeakMemory {
    pub fn start() -> Self {
        // Resets the kernel's high-water mark. If that is refused, making the scene may count too.
        let _ = std::fs::write("/proc/self/clear_refs", "5");
        Self { baseline: status_bytes("VmRSS:") }
    }

    pub fn bytes(&self) -> Option<u64> {
        Some(status_bytes("VmHWM:")?.saturating_sub(self.baseline?))
    }
}

fn status_bytes(field: &str) -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix(field))?.split_whitespace().next()?;
    Some(kibibytes.parse::<u64>().ok()? * 1024)
}
