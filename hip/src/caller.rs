//! The pointers that a C caller passes. Only a caller makes them, and by passing one it vouches for
//! what HIP's documentation says of it. That is why reading through them is safe here.

use crate::code::{INVALID_VALUE, Outcome};
use std::borrow::Cow;
use std::ffi::{CStr, c_char};
use std::{ptr, slice};
use wavesmith_object::Bundled;

/// Where a result goes.
pub(crate) type Out<'a, T> = Option<&'a mut T>;

pub(crate) fn put<T>(out: Out<'_, T>, value: T) -> Outcome {
    out.map(|out| *out = value).ok_or(INVALID_VALUE)
}

/// For a result that the caller need not ask for.
pub(crate) fn offer<T>(out: Out<'_, T>, value: T) {
    let _ = put(out, value);
}

/// `dim3`.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Dim3(pub(crate) [u32; 3]);

/// An address of the host or of a GPU.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub(crate) struct Address(u64);

impl Address {
    pub(crate) fn get(self) -> u64 {
        self.0
    }

    /// An address in memory that HIP gave out, which is never read as the host's.
    pub(crate) fn on_device(address: u64) -> Self {
        Self(address)
    }

    pub(crate) fn add(self, bytes: u64) -> Self {
        Self(self.0.wrapping_add(bytes))
    }

    pub(crate) fn non_null(self) -> Outcome<Self> {
        if self.0 == 0 { Err(INVALID_VALUE) } else { Ok(self) }
    }

    fn pointer(self) -> *mut u8 {
        ptr::with_exposed_provenance_mut(self.0 as usize)
    }

    /// Host memory, of a length that the caller gave or that its own data states.
    pub(crate) fn bytes<'a>(self, len: u64) -> Outcome<&'a [u8]> {
        // SAFETY: the caller vouches for it.
        Ok(unsafe { slice::from_raw_parts(self.non_null()?.pointer(), len as usize) })
    }

    /// As [`Self::bytes`], for memory that the caller wants written.
    pub(crate) fn bytes_mut<'a>(self, len: u64) -> Outcome<&'a mut [u8]> {
        // SAFETY: the caller vouches for it.
        Ok(unsafe { slice::from_raw_parts_mut(self.non_null()?.pointer(), len as usize) })
    }

    /// Copies between two ranges of the host, which may overlap.
    pub(crate) fn copy_from(self, from: Self, len: u64) -> Outcome {
        let (from, to) = (from.non_null()?.pointer(), self.non_null()?.pointer());
        // SAFETY: the caller vouches for both.
        unsafe { ptr::copy(from, to, len as usize) };
        Ok(())
    }

    /// Element `index` of an array of pointers or handles.
    pub(crate) fn element(self, index: usize) -> Outcome<Self> {
        let bytes = self.non_null()?.add(8 * index as u64).bytes(8)?;
        Ok(Self(u64::from_ne_bytes(bytes.try_into().map_err(|_| INVALID_VALUE)?)))
    }

    /// The code object or bundle that starts here.
    pub(crate) fn image<'a>(self) -> Option<&'a [u8]> {
        self.bytes(Bundled::measure(|offset, len| self.add(offset).bytes(len).ok()).ok()?).ok()
    }
}

/// A C string.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Text(*const c_char);

impl Text {
    pub(crate) fn get<'a>(self) -> Outcome<&'a CStr> {
        // SAFETY: the caller vouches for it.
        (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) }).ok_or(INVALID_VALUE)
    }

    pub(crate) fn lossy<'a>(self) -> Outcome<Cow<'a, str>> {
        Ok(self.get()?.to_string_lossy())
    }
}
