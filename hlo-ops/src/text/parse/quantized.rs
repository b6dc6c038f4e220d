//! `!quant.uniform<i8<-127:127>:f32:0, {0.5:1, 0.25}>`.

use super::{Parser, Result};
use crate::ir::{ElementType, FloatFormat, IntegerType, QuantizedType, Signedness, Type};

pub(crate) const MAX_STORAGE_WIDTH: u32 = 32;

impl Parser<'_> {
    /// Reads what follows `!quant.uniform`. Float storage and block quantization stay opaque.
    pub(super) fn quantized_type(&mut self) -> Result<ElementType> {
        let body = self.cursor;
        if let Some(quantized) = self.integer_quantized_type()? {
            return Ok(quantized.into());
        }
        self.cursor = body;
        Ok(ElementType::Opaque(format!("!quant.uniform{}", self.bracketed_text()?).into()))
    }

    fn integer_quantized_type(&mut self) -> Result<Option<QuantizedType>> {
        self.expect("<")?;
        let Some(storage) = self.storage_type()? else { return Ok(None) };
        let range = self.is_at("<").then(|| self.storage_range(storage)).transpose()?;
        self.expect(":")?;
        let start = self.offset();
        let Type::Scalar(ElementType::Float(expressed)) = self.ty()? else {
            return Err(self.error_at(start, "the expressed type must be a float"));
        };
        let quantized = if self.eat(":") {
            if self.is_at("{") {
                return Ok(None);
            }
            let start = self.offset();
            let dimension: i32 = self.integer()?;
            if dimension < 0 {
                return Err(self.error_at(start, "the quantized dimension cannot be negative"));
            }
            self.expect(",")?;
            let start = self.offset();
            let parameters =
                self.list("{", "}", |parser| parser.scale_and_zero_point(expressed))?;
            if parameters.is_empty() {
                return Err(self.error_at(start, "there must be at least one scale"));
            }
            QuantizedType::per_axis(storage, expressed, dimension.into(), parameters)
        } else {
            self.expect(",")?;
            let (scale, zero_point) = self.scale_and_zero_point(expressed)?;
            QuantizedType::per_tensor(storage, expressed, scale, zero_point)
        };
        self.expect(">")?;
        let (min, max) = range.unwrap_or(quantized.storage_range());
        Ok(Some(quantized.with_storage_range(min, max)))
    }

    fn storage_type(&mut self) -> Result<Option<IntegerType>> {
        let start = self.offset();
        let name = self.identifier("a storage type")?;
        let unsigned = name.strip_prefix('u').and_then(|width| width.parse().ok());
        let unsigned = unsigned.map(|width| IntegerType::new(width, Signedness::Unsigned));
        match unsigned.map(ElementType::Integer).or_else(|| ElementType::from_name(name)) {
            Some(ElementType::Integer(ty)) if (1..=MAX_STORAGE_WIDTH).contains(&ty.width()) => {
                Ok(Some(ty))
            }
            Some(ElementType::Float(format)) if format.bit_width() <= 8 => Ok(None),
            _ => {
                let message =
                    format!("the storage type must be an integer of 1 to {MAX_STORAGE_WIDTH} bits");
                Err(self.error_at(start, message))
            }
        }
    }

    fn storage_range(&mut self, storage: IntegerType) -> Result<(i64, i64)> {
        let start = self.offset();
        self.expect("<")?;
        let min: i64 = self.integer()?;
        self.expect(":")?;
        let max: i64 = self.integer()?;
        self.expect(">")?;
        if !QuantizedType::is_valid_range(storage, min, max) {
            let (low, high) = storage.range().into_inner();
            let message = format!("the storage range must be increasing and within {low}:{high}");
            return Err(self.error_at(start, message));
        }
        Ok((min, max))
    }

    fn scale_and_zero_point(&mut self, expressed: FloatFormat) -> Result<(f64, i64)> {
        let start = self.offset();
        let scale = f64::from_bits(self.float(FloatFormat::F64)?);
        if !QuantizedType::is_valid_scale(expressed, scale) {
            let message = format!("a scale must be positive and finite in {}", expressed.name());
            return Err(self.error_at(start, message));
        }
        Ok((scale, if self.eat(":") { self.integer()? } else { 0 }))
    }
}
