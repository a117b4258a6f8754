//! The native methods of `compound.kafka.NativeConverter`. None lets a panic out.
//!
//! A handle is what `open` returned. Java holds a lock around each call with one, and forgets the
//! handle when it calls `free`, so a `Host` is alive and has one user.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use compound_converter::{Answer, BundleRequest, ConvertError, Interruption, Reporter, Settings};
use jni::errors::{Error, ThrowRuntimeExAndDefault};
use jni::objects::{JByteArray, JByteBuffer, JClass, JObjectArray, JString};
use jni::sys::{jboolean, jint, jlong};
use jni::{Env, EnvUnowned, jni_str};

use crate::host::Host;

const PASSES: jint = -1;
const INTERRUPTED: jint = -2;

type Strings<'local> = JObjectArray<'local, JString<'local>>;

/// # Safety
/// The handle must be alive, and in use nowhere else.
unsafe fn host<'a>(handle: jlong) -> &'a mut Host {
    unsafe { &mut *(handle as *mut Host) }
}

fn strings<'local>(env: &mut Env<'local>, texts: &[String]) -> Result<Strings<'local>, Error> {
    let array = JObjectArray::<JString>::new(env, texts.len(), JString::null())?;
    for (index, text) in texts.iter().enumerate() {
        let text = env.new_string(text)?;
        array.set_element(env, index, &text)?;
        env.delete_local_ref(text);
    }
    Ok(array)
}

fn request_fields(request: BundleRequest) -> [String; 3] {
    [request.path, request.etag.unwrap_or_default(), request.file_name]
}

/// `targets` has one on each line.
#[unsafe(no_mangle)]
extern "system" fn Java_compound_kafka_NativeConverter_open<'local>(
    mut env: EnvUnowned<'local>,
    _: JClass<'local>,
    registry: JString<'local>,
    targets: JString<'local>,
    invents_ids: jboolean,
    name: JString<'local>,
    period_millis: jint,
) -> jlong {
    env.with_env(|env| {
        let period = Duration::from_millis(period_millis.unsigned_abs().into());
        let reporter = Reporter { name: name.try_to_string(env)?, library: "java", period };
        let settings =
            Settings::new(&registry.try_to_string(env)?, targets.try_to_string(env)?.lines());
        match settings.map(|settings| settings.reporting(reporter)) {
            Ok(settings) => Ok(Box::into_raw(Box::new(Host::new(settings, invents_ids))) as jlong),
            Err(error) => {
                let message = jni::strings::JNIString::new(error.to_string());
                env.throw_new(jni_str!("java/lang/IllegalArgumentException"), message).map(|()| 0)
            }
        }
    })
    .resolve::<ThrowRuntimeExAndDefault>()
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_compound_kafka_NativeConverter_free<'local>(
    mut env: EnvUnowned<'local>,
    _: JClass<'local>,
    handle: jlong,
) {
    env.with_env(|_| {
        drop(unsafe { Box::from_raw(handle as *mut Host) });
        Ok::<_, Error>(())
    })
    .resolve::<ThrowRuntimeExAndDefault>()
}

#[unsafe(no_mangle)]
extern "system" fn Java_compound_kafka_NativeConverter_address<'local>(
    mut env: EnvUnowned<'local>,
    _: JClass<'local>,
    buffer: JByteBuffer<'local>,
) -> jlong {
    env.with_env(|env| env.get_direct_buffer_address(&buffer).map(|address| address as jlong))
        .resolve::<ThrowRuntimeExAndDefault>()
}

/// The buffer has the message, and then the header unless its length is negative. The result
/// replaces them if it fits, and its length is returned in any case.
///
/// This is the hot path. It makes no call into the JVM, as each costs about as much as a field.
#[unsafe(no_mangle)]
unsafe extern "system" fn Java_compound_kafka_NativeConverter_convert<'local>(
    _: EnvUnowned<'local>,
    _: JClass<'local>,
    handle: jlong,
    address: jlong,
    capacity: jint,
    message_length: jint,
    header_length: jint,
) -> jint {
    let host = unsafe { host(handle) };
    // SAFETY: these describe a direct buffer that Java keeps alive, under the handle's lock.
    let buffer = unsafe { std::slice::from_raw_parts_mut(address as *mut u8, capacity as usize) };
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        let (message, rest) = buffer.split_at(message_length as usize);
        let header = usize::try_from(header_length).ok().map(|length| &rest[..length]);
        let Some(result) = host.convert(message, header)? else { return Ok(PASSES) };
        if let Some(room) = buffer.get_mut(..result.len()) {
            room.copy_from_slice(result);
        }
        let too_long = |_| ConvertError::Unusable("a result is too long for Java".into()).into();
        jint::try_from(result.len()).map_err(too_long)
    }));
    match outcome {
        Ok(Ok(length)) => return length,
        Ok(Err(interruption)) => host.interruption = Some(interruption),
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            host.recover(text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic"));
        }
    }
    INTERRUPTED
}

/// Its kind, and then a request's fields or an error's text.
#[unsafe(no_mangle)]
unsafe extern "system" fn Java_compound_kafka_NativeConverter_interruption<'local>(
    mut env: EnvUnowned<'local>,
    _: JClass<'local>,
    handle: jlong,
) -> Strings<'local> {
    env.with_env(|env| {
        let fields = match unsafe { host(handle) }.interruption.take() {
            Some(Interruption::Needs(request)) => {
                ["needs".to_owned()].into_iter().chain(request_fields(*request)).collect()
            }
            Some(Interruption::Failed(error)) => {
                let kind = match error {
                    ConvertError::NotApproved { .. } => "not approved",
                    _ if error.is_bad_message() => "bad",
                    _ => "unusable",
                };
                vec![kind.to_owned(), error.to_string()]
            }
            None => Vec::new(),
        };
        strings(env, &fields)
    })
    .resolve::<ThrowRuntimeExAndDefault>()
}

/// The fields of each request in turn. `saved` has the names of files, with a slash between them.
#[unsafe(no_mangle)]
unsafe extern "system" fn Java_compound_kafka_NativeConverter_held<'local>(
    mut env: EnvUnowned<'local>,
    _: JClass<'local>,
    handle: jlong,
    saved: JString<'local>,
) -> Strings<'local> {
    env.with_env(|env| {
        let requests = unsafe { host(handle) }.held(&saved.try_to_string(env)?);
        strings(env, &Vec::from_iter(requests.into_iter().flat_map(request_fields)))
    })
    .resolve::<ThrowRuntimeExAndDefault>()
}

/// The answer's kind, and the lines to log for a bundle, or the reason if there is no answer.
#[unsafe(no_mangle)]
unsafe extern "system" fn Java_compound_kafka_NativeConverter_accept<'local>(
    mut env: EnvUnowned<'local>,
    _: JClass<'local>,
    handle: jlong,
    path: JString<'local>,
    status: jint,
    etag: JString<'local>,
    body: JByteArray<'local>,
) -> Strings<'local> {
    env.with_env(|env| {
        let (path, etag) = (path.try_to_string(env)?, etag.try_to_string(env)?);
        let etag = Some(etag.as_str()).filter(|it| !it.is_empty());
        let (status, body) = (u16::try_from(status).unwrap_or(0), env.convert_byte_array(&body)?);
        let host = unsafe { host(handle) };
        let (kind, reason) = match host.accept(&path, status, etag, &body) {
            Answer::Bundle => ("BUNDLE", host.new_warnings().join("\n")),
            Answer::Unchanged => ("UNCHANGED", String::new()),
            Answer::Refusal => ("REFUSAL", String::new()),
            Answer::None(reason) => ("NONE", reason),
        };
        strings(env, &[kind.to_owned(), reason])
    })
    .resolve::<ThrowRuntimeExAndDefault>()
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_compound_kafka_NativeConverter_schema<'local>(
    mut env: EnvUnowned<'local>,
    _: JClass<'local>,
    handle: jlong,
    id: jint,
) -> Strings<'local> {
    env.with_env(|env| strings(env, &unsafe { host(handle) }.schemas.describe(id.cast_unsigned())))
        .resolve::<ThrowRuntimeExAndDefault>()
}

/// A string or a number in a JSON object, or nothing. The jar has no parser of its own.
#[unsafe(no_mangle)]
extern "system" fn Java_compound_kafka_NativeConverter_jsonField<'local>(
    mut env: EnvUnowned<'local>,
    _: JClass<'local>,
    json: JByteArray<'local>,
    name: JString<'local>,
) -> JString<'local> {
    use serde_json::Value;
    env.with_env(|env| {
        let json: Value =
            serde_json::from_slice(&env.convert_byte_array(&json)?).unwrap_or_default();
        match &json[name.try_to_string(env)?] {
            Value::String(text) => env.new_string(text),
            Value::Number(number) => env.new_string(number.to_string()),
            _ => env.new_string(""),
        }
    })
    .resolve::<ThrowRuntimeExAndDefault>()
}
