//! The converter of one Java deserializer.

use compound_converter::{
    Answer, BundleRequest, Bundles, ConvertError, Converter, Interruption, Settings,
};

use crate::results::ResultSchemas;

/// Parsing and compiling recurse, and a Java thread has little stack to spare.
const COMPILER_STACK_BYTES: usize = 32 << 20;

pub struct Host {
    converter: Converter,
    pub schemas: ResultSchemas,
    out: Vec<u8>,
    /// Why the last message gave no result.
    pub interruption: Option<Interruption>,
}

impl Host {
    pub fn new(settings: Settings, invents_ids: bool) -> Self {
        Self {
            converter: Converter::new(Bundles::new(settings)),
            schemas: ResultSchemas::new(invents_ids),
            out: Vec::new(),
            interruption: None,
        }
    }

    /// The framed result, or `None` if the delegate is to read the message as it is.
    pub fn convert(
        &mut self,
        message: &[u8],
        header: Option<&[u8]>,
    ) -> Result<Option<&[u8]>, Interruption> {
        self.out.clear();
        let conversion = self.converter.convert(message, header, &mut self.out)?;
        if conversion.passes() {
            return Ok(None);
        }
        self.out.splice(..0, self.schemas.framing(conversion)?.iter().copied());
        Ok(Some(&self.out))
    }

    /// Drops the buffers that a panic may have left half written.
    pub fn recover(&mut self, panic: &str) {
        self.converter = self.converter.clone();
        let cause = format!("the converter failed, which is a fault in compound: {panic}");
        self.interruption = Some(ConvertError::Unusable(cause).into());
    }

    pub fn held(&self, saved: &str) -> Vec<BundleRequest> {
        self.converter.bundles().held(saved.split('/'))
    }

    pub fn new_warnings(&self) -> Vec<String> {
        self.converter.bundles().new_warnings()
    }

    pub fn accept(&self, path: &str, status: u16, etag: Option<&str>, body: &[u8]) -> Answer {
        let bundles = self.converter.bundles();
        let accept = || bundles.accept(path, status, etag, body);
        if status != 200 {
            return accept();
        }
        std::thread::scope(|scope| {
            let builder = std::thread::Builder::new().stack_size(COMPILER_STACK_BYTES);
            match builder.spawn_scoped(scope, accept).map(|thread| thread.join()) {
                Ok(Ok(answer)) => answer,
                Ok(Err(_)) => Answer::None("compiling its bundle failed".to_owned()),
                Err(error) => Answer::None(format!("no thread can compile its bundle: {error}")),
            }
        })
    }
}
