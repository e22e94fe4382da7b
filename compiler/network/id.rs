//! The ids of a network's inputs, layers and streams.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

/// An id indexes any list that has one entry for each such thing.
macro_rules! id {
    ($(#[$note:meta])* $name:ident) => {
        $(#[$note])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub usize);

        impl $name {
            /// The ids of so many things, in their order.
            pub fn all(count: usize) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
                (0..count).map(Self)
            }
        }

        id!(@index $name, [T]);
        id!(@index $name, Vec<T>);
    };
    (@index $name:ident, $list:ty) => {
        impl<T> Index<$name> for $list {
            type Output = T;

            fn index(&self, id: $name) -> &T {
                &self[id.0]
            }
        }

        impl<T> IndexMut<$name> for $list {
            fn index_mut(&mut self, id: $name) -> &mut T {
                &mut self[id.0]
            }
        }
    };
}

id! {
    /// A place in `Network::inputs`.
    InputId
}

id! {
    /// A place in `Network::layers`.
    LayerId
}

/// A stream is known by what writes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StreamId {
    Input(InputId),
    Layer(LayerId),
}

impl StreamId {
    /// The layer that writes the stream, unless a port does.
    pub fn layer(self) -> Option<LayerId> {
        match self {
            Self::Input(_) => None,
            Self::Layer(layer) => Some(layer),
        }
    }
}

impl From<InputId> for StreamId {
    fn from(input: InputId) -> Self {
        Self::Input(input)
    }
}

impl From<LayerId> for StreamId {
    fn from(layer: LayerId) -> Self {
        Self::Layer(layer)
    }
}

/// One value for each stream of a network.
#[derive(Clone, Debug, PartialEq)]
pub struct ByStream<T> {
    pub inputs: Vec<T>,
    pub layers: Vec<T>,
}

impl<T: Clone> ByStream<T> {
    pub fn filled(value: T, inputs: usize, layers: usize) -> Self {
        Self { inputs: vec![value.clone(); inputs], layers: vec![value; layers] }
    }
}

impl<T, Id: Into<StreamId>> Index<Id> for ByStream<T> {
    type Output = T;

    fn index(&self, id: Id) -> &T {
        match id.into() {
            StreamId::Input(input) => &self.inputs[input],
            StreamId::Layer(layer) => &self.layers[layer],
        }
    }
}

impl<T, Id: Into<StreamId>> IndexMut<Id> for ByStream<T> {
    fn index_mut(&mut self, id: Id) -> &mut T {
        match id.into() {
            StreamId::Input(input) => &mut self.inputs[input],
            StreamId::Layer(layer) => &mut self.layers[layer],
        }
    }
}
