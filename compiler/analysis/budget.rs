//! The work that a skip may still do.

/// It is counted in events that a sweep could take one by one in the same time.
#[derive(Clone, Copy)]
pub struct Budget {
    pub left: usize,
}

impl Budget {
    pub const UNLIMITED: Self = Self { left: usize::MAX };

    pub fn spend(&mut self, work: usize) {
        self.left = self.left.saturating_sub(work);
    }

    pub fn is_spent(self) -> bool {
        self.left == 0
    }
}
