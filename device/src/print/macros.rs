//! The namesakes of `std`'s macros.

/// Prints from a kernel; see [the module](mod@crate::print).
#[macro_export]
macro_rules! print {
    ($($format:tt)+) => {
        $crate::__expansion::message!($crate, message => message.print(), $($format)+)
    };
}

/// Prints a line from a kernel; see [the module](mod@crate::print). Lines never mix.
#[macro_export]
#[doc(alias = "printf")]
macro_rules! println {
    () => {
        $crate::println!("")
    };
    ($($format:tt)+) => {
        $crate::__expansion::message!($crate, message => message.print_line(), $($format)+)
    };
}

/// Prints an expression's place, text and value from a kernel, and gives the value.
#[macro_export]
macro_rules! dbg {
    ($value:expr $(,)?) => {
        match $value {
            value => {
                let (file, line) = (::core::file!(), ::core::line!());
                $crate::println!("[{file}:{line}] {} = {value:?}", ::core::stringify!($value));
                value
            }
        }
    };
}

/// Like `core::panic!`, with less code for values that are `Printable`. Not for use in a `const`.
#[macro_export]
macro_rules! panic {
    () => {
        ::core::panic!()
    };
    ($($format:tt)+) => {
        $crate::__expansion::message!($crate, message => message.panic(), $($format)+)
    };
}

/// Like `core::assert!`, with less code for values that are `Printable`.
#[macro_export]
macro_rules! assert {
    ($condition:expr $(,)?) => {
        ::core::assert!($condition)
    };
    ($condition:expr, $($format:tt)+) => {
        match $condition {
            true => {}
            false => $crate::panic!($($format)+),
        }
    };
}

/// Like `core::assert_eq!`, with less code for values that are `Printable`.
#[macro_export]
macro_rules! assert_eq {
    ($($arguments:tt)+) => {
        $crate::__assert_comparison!(==, $($arguments)+)
    };
}

/// Like `core::assert_ne!`, with less code for values that are `Printable`.
#[macro_export]
macro_rules! assert_ne {
    ($($arguments:tt)+) => {
        $crate::__assert_comparison!(!=, $($arguments)+)
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __assert_comparison {
    ($operator:tt, $left:expr, $right:expr $(,)?) => {
        $crate::__assert_comparison!(@ $operator, $left, $right, "", "")
    };
    ($operator:tt, $left:expr, $right:expr, $($format:tt)+) => {
        $crate::__assert_comparison!(@ $operator, $left, $right, ": ", $($format)+)
    };
    (@ $operator:tt, $left:expr, $right:expr, $colon:literal, $($format:tt)+) => {
        match (&$left, &$right) {
            (left, right) if *left $operator *right => {}
            (left, right) => $crate::__expansion::message!(
                $crate,
                note => $crate::panic!(
                    "assertion `left {} right` failed{}{}\n  left: {:?}\n right: {:?}",
                    ::core::stringify!($operator), $colon, note, left, right,
                ),
                $($format)+
            ),
        }
    };
}
