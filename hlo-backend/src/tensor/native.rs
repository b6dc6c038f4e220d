use hlo_ops::ir::ElementType;

mod sealed {
    pub trait Sealed: bytemuck::NoUninit + bytemuck::CheckedBitPattern {}
    pub trait AnyBits: bytemuck::Pod {}
}

/// A Rust type that is stored exactly as an element type is.
///
/// These are `bool`, the integers up to 64 bits, the floats, `f16` and `bf16` of `half` 2,
/// and `Complex<f32>` and `Complex<f64>` of `num-complex` 0.4.
///
/// ```
/// use hlo_backend::NativeElement;
///
/// assert_eq!(u8::ELEMENT.to_string(), "ui8");
/// assert_eq!(bool::ELEMENT.to_string(), "i1");
/// ```
pub trait NativeElement: sealed::Sealed + Copy + Send + Sync + 'static {
    /// The element type.
    const ELEMENT: ElementType;
}

/// A [`NativeElement`] of which any bytes are a value: all but `bool`.
pub trait NativeNumber: NativeElement + sealed::AnyBits {}

impl sealed::Sealed for bool {}

impl NativeElement for bool {
    const ELEMENT: ElementType = ElementType::I1;
}

macro_rules! native_numbers {
    ($($native:ty => $element:ident),*) => {$(
        impl sealed::Sealed for $native {}
        impl sealed::AnyBits for $native {}
        impl NativeNumber for $native {}

        impl NativeElement for $native {
            const ELEMENT: ElementType = ElementType::$element;
        }
    )*};
}

native_numbers! {
    i8 => I8, i16 => I16, i32 => I32, i64 => I64,
    u8 => U8, u16 => U16, u32 => U32, u64 => U64,
    half::bf16 => BF16, half::f16 => F16, f32 => F32, f64 => F64,
    num_complex::Complex32 => C64, num_complex::Complex64 => C128
}
