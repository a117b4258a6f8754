//! Numbers, dates and times as people and spreadsheets write them.

mod date_time;
mod number;

pub use date_time::{Century, DateOrder, WrittenDateTime, WrittenDay};
pub use number::{DecimalMark, WrittenNumber, has_code_prefix};

/// The unread part of a text.
#[derive(Clone, Copy)]
struct TextCursor<'t>(&'t str);

impl<'t> TextCursor<'t> {
    #[inline]
    fn eat(&mut self, expected: char) -> bool {
        self.0.strip_prefix(expected).map(|rest| self.0 = rest).is_some()
    }

    #[inline]
    fn eat_any(&mut self, expected: &[char]) -> Option<char> {
        let mut characters = self.0.chars();
        let next = characters.next().filter(|next| expected.contains(next))?;
        self.0 = characters.as_str();
        Some(next)
    }

    #[inline]
    fn digits(&mut self) -> &'t str {
        self.ascii_run(u8::is_ascii_digit)
    }

    fn word(&mut self) -> &'t str {
        self.ascii_run(u8::is_ascii_alphabetic)
    }

    #[inline]
    fn ascii_run(&mut self, belongs: impl Fn(&u8) -> bool) -> &'t str {
        let (run, rest) = self.0.split_at(self.0.bytes().take_while(belongs).count());
        self.0 = rest;
        run
    }

    /// Runs `read`, and takes back what it consumed if it finds nothing.
    #[inline]
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        let found = read(&mut ahead)?;
        *self = ahead;
        Some(found)
    }
}
