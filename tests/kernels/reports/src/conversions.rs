//! Conversions between integers and floats.

cases!(
    /// Saturation to 16 bits is more than truncation (llvm/llvm-project#211703).
    fn saturate_to_halves(a: f32, b: f64) -> (i16, u16) {
        (a as i16, b as u16)
    }
    /// Saturation of a pair to bytes.
    fn saturate_to_bytes(a: f32, b: f32) -> (u16, i8) {
        (u16::from_le_bytes([a as u8, b as u8]), -a as i8)
    }
    /// Saturation to 64 bits.
    fn saturate_to_64_bits(a: f32, b: f64) -> (i64, u64) {
        (a as i64, b as u64)
    }
    /// 64 bits are normalised by a count of leading bits.
    fn round_64_bits(a: i64, b: u64) -> (f32, f32) {
        (a as f32, (b >> 20) as f32)
    }
    /// A byte of a shifted word has its own conversion.
    fn bytes_to_floats(a: i32, b: u16) -> (f32, f32) {
        ((a >> 20 >> 8) as u8 as f32, ((b << 4) as u32 >> 8) as f32)
    }
    /// Rounding down and to nearest merge with the conversion.
    #[inputs((0.499_999_97), (8_388_609.0))]
    fn round_then_convert(a: f32) -> (i32, i32) {
        (Float::floor(a + 0.5) as i32, Float::floor(a) as i32)
    }
    /// A round trip through an integer loses the sign of zero.
    fn round_trips(a: f32, b: i32) -> (f32, i32) {
        (a as i32 as f32, b as f32 as i32)
    }
    /// Conversions of a comparison and of a byte's sign.
    fn flags_to_floats(a: i8, b: i8) -> (f64, f16) {
        (-((a < b) as i32) as f64, (a >> 7).cast())
    }
);
