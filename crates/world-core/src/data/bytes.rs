/// Why bytes could not be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    /// A value, or the length that it claims, runs past the end.
    #[error("the bytes end too soon")]
    Truncated,
    /// This many bytes follow the last value.
    #[error("{0} bytes are left over")]
    LeftOver(usize),
    /// A tag that names no variant.
    #[error("{0} is not a known tag")]
    UnknownTag(u8),
    /// A number too large for its place.
    #[error("a number is out of range")]
    OutOfRange,
    /// Text that is not UTF-8.
    #[error("text is not UTF-8")]
    NotUtf8,
}

/// A cursor over untrusted bytes.
#[derive(Clone, Debug)]
pub struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    /// Starts at the first byte.
    #[inline]
    pub const fn new(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    /// What has not been read yet.
    #[inline]
    pub const fn rest(&self) -> &'a [u8] {
        self.0
    }

    /// Succeeds if everything has been read.
    #[inline]
    pub fn finish(&self) -> Result<(), DecodeError> {
        if self.0.is_empty() { Ok(()) } else { Err(DecodeError::LeftOver(self.0.len())) }
    }

    /// The next byte.
    #[inline]
    pub fn byte(&mut self) -> Result<u8, DecodeError> {
        self.0.split_off_first().copied().ok_or(DecodeError::Truncated)
    }

    /// The next `count` bytes.
    #[inline]
    pub fn take(&mut self, count: usize) -> Result<&'a [u8], DecodeError> {
        self.0.split_off(..count).ok_or(DecodeError::Truncated)
    }

    /// The next `N` bytes.
    #[inline]
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], DecodeError> {
        let (array, rest) = self.0.split_first_chunk().ok_or(DecodeError::Truncated)?;
        self.0 = rest;
        Ok(*array)
    }

    /// A number written by [`put_varint`], which must fit in a `T`.
    #[inline]
    pub fn varint<T: TryFrom<u64>>(&mut self) -> Result<T, DecodeError> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.byte()?;
            if shift == 63 && byte > 1 {
                break;
            }
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return T::try_from(number).map_err(|_| DecodeError::OutOfRange);
            }
        }
        Err(DecodeError::OutOfRange)
    }

    /// The number of items that follow. Each takes a byte at least, so a count that the input
    /// cannot back is refused before anything is allocated for it.
    #[inline]
    pub fn count(&mut self) -> Result<usize, DecodeError> {
        let count = self.varint()?;
        if count <= self.0.len() { Ok(count) } else { Err(DecodeError::Truncated) }
    }

    /// Bytes written by [`put_blob`].
    #[inline]
    pub fn blob(&mut self) -> Result<&'a [u8], DecodeError> {
        let length = self.varint()?;
        self.take(length)
    }

    /// Text written by [`put_blob`].
    #[inline]
    pub fn text(&mut self) -> Result<&'a str, DecodeError> {
        str::from_utf8(self.blob()?).map_err(|_| DecodeError::NotUtf8)
    }
}

/// Appends `number` as LEB128: seven bits a byte, lowest first, the top bit set on all but the last.
#[inline]
pub fn put_varint(out: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

/// Appends `bytes` behind their length.
#[inline]
pub fn put_blob(out: &mut Vec<u8>, bytes: &[u8]) {
    put_varint(out, bytes.len() as u64);
    out.extend_from_slice(bytes);
}
