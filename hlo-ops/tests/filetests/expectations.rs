//! Comments that expect errors.

use hlo_ops::ir::{Diagnostic, Diagnostics, Location, SourceFile};
use hlo_ops::text::Chunk;

/// The differences when the only error is "bad thing 42" at the `X` in `text`.
fn differences(text: &str) -> Vec<String> {
    let source = SourceFile::new("f", text);
    let at = Location::in_source(&source, text.find('X').unwrap());
    let errors = Diagnostic::new(at, "bad thing 42").with_note("a hint").into();
    let outcome = Chunk::whole(&source).verify_diagnostics(Some(&errors));
    outcome.err().iter().flat_map(Diagnostics::iter).map(|e| e.message().into()).collect()
}

#[test]
fn every_way_to_place_an_expectation() {
    for text in [
        "X // expected-error {{thing}}",
        "// expected-error @+2 {{thing}}\n\nX",
        "X\n// expected-error@-1{{thing}}",
        "// expected-error @below {{bad}}\n// expected-note @below {{hint}}\nX",
        "X\n// expected-error @above {{bad}}\n// expected-error @above {{42}}",
        "// expected-error @unknown {{bad}}\n\n\nX",
        "X // expected-error-re {{bad {{[a-z]+ \\d+}}}}",
    ] {
        assert_eq!(differences(text), [""; 0], "{text}");
    }
}

#[test]
fn a_wrong_line_or_text_is_both_unexpected_and_missing() {
    let both = |text| {
        [
            "unexpected error: bad thing 42".to_owned(),
            format!("expected error \"{text}\" was not produced"),
        ]
    };
    assert_eq!(differences("X // expected-error {{other}}"), both("other"));
    assert_eq!(differences("X\n// expected-error {{bad}}"), both("bad"));
    assert_eq!(differences("X\n// expected-error @below {{bad}}"), both("bad"));
}
