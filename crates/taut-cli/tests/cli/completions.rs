//! `taut completions`.

use crate::support::Folder;

#[test]
fn every_shell_gets_the_subcommands_and_their_flags() {
    for shell in ["bash", "zsh", "fish", "elvish", "PowerShell"] {
        let script = String::from_utf8(Folder::empty().exits(0, &format!("completions {shell}")).stdout).unwrap();
        assert!(script.contains("convert") && script.contains("fixed-base"), "{shell}");
    }
    assert!(Folder::empty().refusal("completions csh").contains("bash"));
}
