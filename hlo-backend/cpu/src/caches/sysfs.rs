//! The caches as Linux lists them for its first core. Other systems lack these files.

use std::path::Path;

use super::Report;

const FOLDER: &str = "/sys/devices/system/cpu/cpu0/cache";

pub(super) fn reports() -> Vec<Report> {
    let caches = Path::new(FOLDER).read_dir().into_iter().flatten().flatten().map(|it| it.path());
    caches
        .filter_map(|cache| report(|file| std::fs::read_to_string(cache.join(file)).ok()))
        .collect()
}

/// `read` gives the text of one of a cache's files.
fn report(read: impl Fn(&str) -> Option<String>) -> Option<Report> {
    let number = |file, unit| read(file)?.trim().strip_suffix(unit)?.parse::<usize>().ok();
    read("type").filter(|it| it.trim() != "Instruction")?;
    let sharers = read("shared_cpu_map")?;
    let sharers: u32 = sharers.chars().filter_map(|it| it.to_digit(16)).map(u32::count_ones).sum();
    Some(Report {
        level: number("level", "")?,
        line: number("coherency_line_size", "")?,
        bytes: number("size", "K")?.checked_mul(1024)?.checked_div(sharers as usize)?,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shared_cache_is_divided_among_its_cores() {
        let cache = |kind: &str, size: &str, cores: &str| {
            let found = report(|file| {
                let text = match file {
                    "type" => kind,
                    "size" => size,
                    "shared_cpu_map" => cores,
                    "level" => "2",
                    _ => "64",
                };
                Some(format!("{text}\n"))
            });
            found.map(|it| (it.level, it.line, it.bytes))
        };
        assert_eq!(cache("Unified", "1024K", "00000000,00000001"), Some((2, 64, 1 << 20)));
        assert_eq!(cache("Unified", "2048K", "0f"), Some((2, 64, 512 << 10)));
        assert_eq!(cache("Instruction", "64K", "1"), None);
        assert_eq!(cache("Data", "", "1"), None);
        assert_eq!(cache("Data", "64K", "0"), None);
    }
}
