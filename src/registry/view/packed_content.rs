//! A stored schema's content, compressed until it is first read. Most old versions never are.

use std::cell::RefCell;
use std::hash::BuildHasher;
use std::ops::Deref;
use std::sync::OnceLock;

use compound_schema::Format;

use crate::store::{Content, Reference};

pub struct PackedContent {
    format: Format,
    text_hash: u64,
    /// Empty if it was never packed.
    text: Box<[u8]>,
    unpacked: OnceLock<Box<Content>>,
}

impl PackedContent {
    /// A content that is more than its text stays as it is.
    pub(super) fn new(content: Content) -> Self {
        // An encoder allocates its table once.
        thread_local!(static ENCODER: RefCell<snap::raw::Encoder> = snap::raw::Encoder::new().into());
        let (format, text_hash) = (content.format, hash_of(&content.text));
        let is_plain = content.references.is_empty()
            && content.metadata.is_none()
            && content.rule_set.is_none();
        let pack = || ENCODER.with_borrow_mut(|it| it.compress_vec(content.text.as_bytes()).ok());
        let (text, unpacked) = match is_plain.then(pack).flatten() {
            // To shrink the vector would leave its whole block allocated.
            Some(packed) => (packed.as_slice().into(), OnceLock::new()),
            None => (Box::default(), Box::new(content).into()),
        };
        Self { format, text_hash, text, unpacked }
    }

    /// A copy, after which it is as packed as it was.
    pub fn copy(&self) -> Content {
        self.unpacked.get().map_or_else(|| self.unpack(), |content| Content::clone(content))
    }

    pub(super) fn text_hash(&self) -> u64 {
        self.text_hash
    }

    pub(in crate::registry) fn references(&self) -> &[Reference] {
        self.unpacked.get().map_or(&[], |content| &content.references)
    }

    fn unpack(&self) -> Content {
        let bytes = snap::raw::Decoder::new().decompress_vec(&self.text).ok();
        let text = bytes.and_then(|bytes| String::from_utf8(bytes).ok());
        let text = text.expect("it was packed from a string");
        Content {
            format: self.format,
            text,
            references: Vec::new(),
            metadata: None,
            rule_set: None,
        }
    }
}

impl Deref for PackedContent {
    type Target = Content;

    fn deref(&self) -> &Content {
        self.unpacked.get_or_init(|| self.unpack().into())
    }
}

pub(super) fn hash_of(text: &str) -> u64 {
    foldhash::quality::FixedState::default().hash_one(text)
}
