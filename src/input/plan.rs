//! How large a generated input is to be, and what pattern its values are to follow.

use schemars::JsonSchema;
use serde::Deserialize;

// How large the sizes of a generated input are, within their bounds. A size is a number that the
// length of the input depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Scale {
    Smallest,
    Tiny,
    Random,
    Largest,
    /// Every size is at most this, where its bounds allow.
    #[serde(skip)]
    UpTo(u32),
    /// The same, and every other number is within ten times this of zero.
    #[serde(skip)]
    AllUpTo(u32),
}

// The pattern that the values of a generated input follow. `Path`, `Star` and `Caterpillar` affect graphs only.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    Random,
    Min,
    Max,
    Equal,
    Sorted,
    Reversed,
    Alternating,
    Path,
    Star,
    Caterpillar,
    /// Each variable follows a pattern of its own.
    Mixed,
}

impl Scale {
    /// What messages call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Smallest => "smallest",
            Self::Tiny => "tiny",
            Self::Random => "random",
            Self::Largest => "largest",
            Self::UpTo(_) | Self::AllUpTo(_) => "small",
        }
    }
}

impl Shape {
    /// As it is written in a spec.
    pub fn name(self) -> &'static str {
        match self {
            Self::Random => "random",
            Self::Min => "min",
            Self::Max => "max",
            Self::Equal => "equal",
            Self::Sorted => "sorted",
            Self::Reversed => "reversed",
            Self::Alternating => "alternating",
            Self::Path => "path",
            Self::Star => "star",
            Self::Caterpillar => "caterpillar",
            Self::Mixed => "mixed",
        }
    }

    pub fn is_for_graphs(self) -> bool {
        matches!(self, Self::Path | Self::Star | Self::Caterpillar)
    }
}

/// What kind of input the generator is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InputPlan {
    pub scale: Scale,
    pub shape: Shape,
}

/// The plans of an entry's first tests. Those that are most likely to find a bug come first.
const FIRST_PLANS: [InputPlan; 10] = [
    InputPlan { scale: Scale::Random, shape: Shape::Random },
    InputPlan { scale: Scale::Largest, shape: Shape::Random },
    InputPlan { scale: Scale::Smallest, shape: Shape::Min },
    InputPlan { scale: Scale::Largest, shape: Shape::Max },
    InputPlan { scale: Scale::Tiny, shape: Shape::Mixed },
    InputPlan { scale: Scale::Largest, shape: Shape::Equal },
    InputPlan { scale: Scale::Largest, shape: Shape::Sorted },
    InputPlan { scale: Scale::Largest, shape: Shape::Alternating },
    InputPlan { scale: Scale::Largest, shape: Shape::Reversed },
    InputPlan { scale: Scale::Largest, shape: Shape::Min },
];

/// The scales that all later tests take in turn.
const LATER_SCALES: [Scale; 3] = [Scale::Tiny, Scale::Random, Scale::Largest];

impl InputPlan {
    /// The plan for a test of a `[[generate]]` entry that gives no size or shape. `index` counts from 0.
    pub fn nth(index: usize) -> Self {
        match FIRST_PLANS.get(index) {
            Some(&plan) => plan,
            None => Self { scale: LATER_SCALES[index % LATER_SCALES.len()], shape: Shape::Mixed },
        }
    }
}
