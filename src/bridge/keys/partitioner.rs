//! The partition that a producer gives a key.

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Partitioner {
    /// As Java's producer, Kafka Streams and Connect
    Murmur2,
    /// As librdkafka, and so Confluent's other clients
    Crc32,
}

impl Partitioner {
    pub(super) fn partition(self, key: &[u8], partitions: i32) -> i32 {
        let hash = match self {
            Self::Murmur2 => murmur2(key) & 0x7fff_ffff,
            Self::Crc32 => crc32fast::hash(key),
        };
        (hash % partitions.cast_unsigned()).cast_signed()
    }
}

/// The 32-bit MurmurHash2, with Kafka's seed.
fn murmur2(bytes: &[u8]) -> u32 {
    const SEED: u32 = 0x9747_b28c;
    let spread = |word: u32| word.wrapping_mul(0x5bd1_e995);
    let (words, rest) = bytes.as_chunks();
    let mut hash = words.iter().fold(SEED ^ bytes.len() as u32, |hash, word| {
        let word = spread(u32::from_le_bytes(*word));
        spread(hash) ^ spread(word ^ (word >> 24))
    });
    if !rest.is_empty() {
        hash = spread(hash ^ rest.iter().rfold(0, |word, byte| word << 8 | u32::from(*byte)));
    }
    let hash = spread(hash ^ (hash >> 13));
    hash ^ (hash >> 15)
}
