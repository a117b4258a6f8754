//! The `error_code` of a refusal.
//!
//! The first three digits are the HTTP status. Where the last two are below 30, the code is
//! Confluent's. An error that has no code here has its status as its code.

pub const SUBJECT_NOT_FOUND: u16 = 40401;
pub const VERSION_NOT_FOUND: u16 = 40402;
pub const SCHEMA_NOT_FOUND: u16 = 40403;
pub const SUBJECT_SOFT_DELETED: u16 = 40404;
pub const SUBJECT_NOT_SOFT_DELETED: u16 = 40405;
pub const VERSION_SOFT_DELETED: u16 = 40406;
pub const VERSION_NOT_SOFT_DELETED: u16 = 40407;
pub const NO_CONFIG: u16 = 40408;
pub const NO_MODE: u16 = 40409;
pub const MAPPING_NOT_FOUND: u16 = 40460;
pub const NOT_APPROVED: u16 = 40461;
pub const READER_NOT_FOUND: u16 = 40462;
pub const LIBRARY_NOT_FOUND: u16 = 40463;
pub const MODEL_NOT_FOUND: u16 = 40470;
pub const INCOMPATIBLE: u16 = 40901;
pub const STALE_DECISION: u16 = 40960;
pub const WRONG_MAPPING_STATE: u16 = 40961;
pub const TOO_MANY_PROPOSALS: u16 = 40962;
pub const TRIAL_REQUIRED: u16 = 40963;
pub const MODEL_EXISTS: u16 = 40970;
pub const INVALID_SCHEMA: u16 = 42201;
pub const INVALID_VERSION: u16 = 42202;
pub const INVALID_CONFIG: u16 = 42203;
pub const INVALID_MODE: u16 = 42204;
pub const NOT_PERMITTED: u16 = 42205;
pub const STILL_IN_USE: u16 = 42206;
pub const INVALID_SUBJECT: u16 = 42208;
pub const BODY_TOO_LARGE: u16 = 42209;
pub const INVALID_RULE_SET: u16 = 42210;
pub const CONTEXT_NOT_EMPTY: u16 = 42211;
pub const INVALID_MAPPING: u16 = 42230;
pub const ANSWER_TOO_LARGE: u16 = 42231;
pub const UNMAPPABLE: u16 = 42232;
pub const OVER_TIME_LIMIT: u16 = 42233;
pub const OVER_MEMORY_LIMIT: u16 = 42234;
pub const INEXPRESSIBLE: u16 = 42235;
pub const NO_LLM: u16 = 42240;
pub const INVALID_REQUEST: u16 = 42260;
pub const UNREADABLE_FILE: u16 = 42270;
pub const INVALID_OPTION: u16 = 42271;
pub const STORE_FAILED: u16 = 50001;
pub const STORE_TIMEOUT: u16 = 50002;
pub const LLM_FAILED: u16 = 50240;
