//! The compiler's modules import one way, in the order of the table in `docs/architecture.md`.

use std::fs;
use std::path::{Path, PathBuf};

fn sources(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let found = paths.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] });
    found.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).collect()
}

#[test]
fn a_module_imports_only_from_those_above_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let page = fs::read_to_string(root.join("docs/architecture.md")).unwrap();
    let rows = page.split("\n## ").nth(1).unwrap().lines().filter_map(|line| line.strip_prefix("| `"));
    let order: Vec<&str> = rows.map(|row| row.split('`').next().unwrap()).collect();
    assert_eq!((order[0], order[order.len() - 1]), ("target", "cli"));
    let mut faults = Vec::new();
    for (place, module) in order.iter().enumerate() {
        for source in sources(&root.join("compiler").join(module)) {
            let text = fs::read_to_string(&source).unwrap();
            assert!(!text.contains("crate::{"), "{} hides its imports from this test", source.display());
            let later = order[place + 1..].iter().filter(|later| text.contains(&format!("crate::{later}")));
            faults.extend(later.map(|later| format!("{} imports {later}", source.display())));
        }
    }
    assert_eq!(faults, [""; 0]);
}
