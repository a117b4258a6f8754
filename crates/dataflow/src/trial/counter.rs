//! Counts records, however often something happens within each.

#[derive(Clone, Copy, Default)]
pub(super) struct RecordCounter {
    pub count: u64,
    /// The number of the last record that was counted. The first is 1.
    last: u64,
}

impl RecordCounter {
    #[inline]
    pub fn add(&mut self, record: u64) {
        self.count += u64::from(self.last != record);
        self.last = record;
    }
}
