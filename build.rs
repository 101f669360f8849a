fn main() {
    // Cargo cannot see that `include_dir!` reads these folders.
    println!("cargo::rerun-if-changed=problems");
    println!("cargo::rerun-if-changed=src/workflow/template");
}
