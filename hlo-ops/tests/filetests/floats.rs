//! Rounding to each float format.

use hlo_ops::ir::FloatFormat::{self, *};

#[test]
fn every_narrow_value_survives_a_round_trip() {
    for &format in FloatFormat::ALL.iter().filter(|format| format.bit_width() <= 16) {
        for bits in 0..1 << format.bit_width() {
            let value = format.decode(bits);
            if value.is_nan() {
                assert!(format.round(value).is_nan(), "{format:?} {bits:#x}");
            } else {
                assert_eq!(format.encode(value), bits, "{format:?} {value}");
            }
        }
    }
}

#[test]
fn ties_go_to_even() {
    assert_eq!(BF16.round(1.0 + 1.0 / 256.0), 1.0);
    assert_eq!(BF16.round(1.0 + 3.0 / 256.0), 1.0 + 1.0 / 64.0);
    assert_eq!(F16.encode(2f64.powi(-25)), 0);
    assert_eq!(F16.encode(1.5 * 2f64.powi(-24)), 2);
    assert_eq!(TF32.encode(1.0 + 2f64.powi(-11)), 0x3f80_0000);
}

#[test]
fn overflow_follows_the_format() {
    assert_eq!(F16.round(65519.0), 65504.0);
    assert_eq!(F16.round(65520.0), f64::INFINITY);
    assert_eq!(F8E4M3FN.round(464.0), 448.0);
    assert!(F8E4M3FN.round(465.0).is_nan());
    assert_eq!(F4E2M1FN.round(-1e9), -6.0);
    assert_eq!(F8E5M2FNUZ.encode(-1e-30), 0);
    assert!(F8E8M0FNU.round(0.0).is_nan());
}
