use core::marker::PhantomData;

/// Whether `Owner`'s operations on `T` are commutative and compile to plain arithmetic. Only
/// such code can run in lanes that are off, so no other crate can make one or borrow another's.
pub struct BuiltIn<Owner, T>(pub(crate) bool, PhantomData<(Owner, T)>);

impl<Owner, T> BuiltIn<Owner, T> {
    pub(crate) const fn new(built_in: bool) -> Self {
        Self(built_in, PhantomData)
    }
}
