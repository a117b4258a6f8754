/// An even sample of all that is offered. The same offers always give the same sample.
pub(super) struct Reservoir<T> {
    pub items: Vec<T>,
    pub offered: u64,
    capacity: usize,
    random: fastrand::Rng,
}

impl<T> Reservoir<T> {
    pub fn new(capacity: usize) -> Self {
        Self { items: Vec::new(), offered: 0, capacity, random: fastrand::Rng::with_seed(0) }
    }

    pub fn offer(&mut self, item: impl FnOnce() -> T) {
        self.offered += 1;
        if self.items.len() < self.capacity {
            self.items.push(item());
        } else if let Some(replaced) = self.items.get_mut(self.random.u64(..self.offered) as usize)
        {
            *replaced = item();
        }
    }
}
