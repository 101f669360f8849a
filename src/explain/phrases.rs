//! Wording that several hints share.

/// Every hint about a stack overflow asks this.
pub const RECURSION_QUESTION: &str = "Does the recursion always end?";

/// The cause that is given beside the line of the source at which the stack overflowed.
pub const STACK_OVERFLOW_CAUSE: &str = "the stack overflows";
