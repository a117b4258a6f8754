//! Converts records one at a time, in buffers that it keeps.

use super::binary::{ByteCursor, push_zigzag};
use super::bounds::{MAX_RECORD_BYTES, too_large};
use super::error::{RecordError, RecordResult};
use super::plan::{CompiledPlan, Plan};
use super::read::{Cells, ColumnBindings, DecodedRecord, RecordReader, Slot, Slots};
use super::trial::Examiner;
use super::write::{OutputBuffer, OutputSyntax, RecordWriter, WriteProgram, column_names};

/// Runs a [`Plan`] on one thread.
pub struct Runner {
    plan: Plan,
    slots: Slots,
    scopes: Vec<Slot>,
    out: OutputBuffer,
    cells: Cells,
    columns: Option<ColumnBindings>,
    /// Raw Avro bytes with their length put back.
    delimited: Vec<u8>,
    /// A result in a form that is not its last.
    draft: Vec<u8>,
    /// The runner of the next plan in a chain, and its input.
    next: Option<Box<(Runner, Vec<u8>)>>,
    examiner: Option<Box<Examiner>>,
}

impl Runner {
    pub(super) fn new(plan: Plan) -> Self {
        let out = OutputBuffer::new(plan.0.is_preview.then(Vec::new));
        let (slots, scopes, cells, columns, delimited, draft) = Default::default();
        let next = plan.0.next.as_ref().map(|next| Box::new((next.runner(), Vec::new())));
        let examiner = plan.0.trial.clone().map(|trial| Box::new(Examiner::new(trial)));
        Self { plan, slots, scopes, out, cells, columns, delimited, draft, next, examiner }
    }

    /// Converts exactly one record and appends the result to `out`, which an error leaves as it was.
    ///
    /// A row of CSV has no line break. Unless [`Runner::read_header`] says otherwise, its columns
    /// are the source's fields in their order.
    pub fn convert(&mut self, record: &[u8], out: &mut Vec<u8>) -> Result<(), RecordError> {
        if record.len() > MAX_RECORD_BYTES {
            return Err(too_large("record", MAX_RECORD_BYTES).in_source());
        }
        if self.plan.0.from.syntax == OutputSyntax::Row && self.columns.is_none() {
            self.read_header(&column_names(&self.plan.0.shapes.model))?;
        }
        self.run(record, true, out).map(drop)
    }

    /// Takes the header row that names the columns of the CSV to come. Fails if it repeats a name.
    pub fn read_header(&mut self, row: &[u8]) -> Result<(), RecordError> {
        if self.plan.0.from.syntax != OutputSyntax::Row {
            return Err(RecordError::plain("only CSV has a header"));
        }
        self.cells.split(row)?;
        self.columns = Some(ColumnBindings::new(self.cells.texts(), &self.plan.0.shapes)?);
        self.examiner.iter_mut().try_for_each(|examiner| examiner.name_columns(self.cells.texts()))
    }

    /// In a preview, what was wrong with the last record. Otherwise nothing.
    pub fn tolerated(&self) -> &[RecordError] {
        self.out.notes.as_deref().unwrap_or_default()
    }

    /// Converts the first of the Avro records in `block`, and tells its length.
    #[inline]
    pub fn convert_first(&mut self, block: &[u8], out: &mut Vec<u8>) -> RecordResult<usize> {
        self.run(block, false, out)
    }

    /// The length of the first of the Avro records in `block`, even if it cannot be converted.
    pub(super) fn measure_first(&mut self, block: &[u8]) -> RecordResult<usize> {
        RecordReader::new(block, &self.plan.0.shapes, &mut self.slots, None).avro_length()
    }

    #[inline]
    fn run(&mut self, bytes: &[u8], is_whole: bool, out: &mut Vec<u8>) -> RecordResult<usize> {
        match self.examiner {
            None => self.run_chain(bytes, is_whole, out),
            Some(_) => self.run_examined(bytes, is_whole, out),
        }
    }

    #[inline(never)]
    fn run_examined(
        &mut self,
        bytes: &[u8],
        is_whole: bool,
        out: &mut Vec<u8>,
    ) -> RecordResult<usize> {
        let (start, outcome) = (out.len(), self.run_chain(bytes, is_whole, out));
        let Some(examiner) = &mut self.examiner else { return outcome };
        let length = outcome.map_err(|error| examiner.generalized(error))?;
        let later =
            std::iter::successors(self.next.as_deref(), |(runner, _)| runner.next.as_deref());
        let record = if is_whole { bytes } else { &bytes[..length] };
        examiner.examine(record, later.map(|(_, input)| &input[..]), &out[start..]);
        Ok(length)
    }

    #[inline]
    fn run_chain(
        &mut self,
        bytes: &[u8],
        is_whole: bool,
        out: &mut Vec<u8>,
    ) -> RecordResult<usize> {
        let Some(mut next) = self.next.take() else { return self.run_own(bytes, is_whole, out) };
        let (runner, between) = &mut *next;
        between.clear();
        let length =
            self.run_own(bytes, is_whole, between).map_err(|error| match error.is_in_source() {
                true => error,
                false => error.adding(", in a version on the way to the target"),
            });
        let length = length.and_then(|length| runner.convert(between, out).map(|()| length));
        self.next = Some(next);
        length
    }

    fn run_own(&mut self, bytes: &[u8], is_whole: bool, out: &mut Vec<u8>) -> RecordResult<usize> {
        let (plan, mut input) = (&*self.plan.0, bytes);
        if plan.from.is_raw {
            self.delimited.clear();
            push_zigzag(&mut self.delimited, bytes.len() as i64);
            self.delimited.extend_from_slice(bytes);
            input = &self.delimited;
        } else if plan.from.syntax == OutputSyntax::Row {
            self.cells.split(bytes).map_err(RecordError::in_source)?;
            input = &self.cells.bytes;
        }
        if let Some(notes) = &mut self.out.notes {
            notes.clear();
        }

        let mut reader =
            RecordReader::new(input, &plan.shapes, &mut self.slots, self.out.notes.as_mut());
        let whole = |root| (root, input.len());
        let read = match (plan.from.syntax, &self.columns) {
            (OutputSyntax::Avro, _) => reader.avro(),
            (OutputSyntax::Protobuf, _) => reader.protobuf().map(whole),
            (_, Some(columns)) => reader.csv(&self.cells, columns).map(whole),
            (_, None) => reader.json().map(whole),
        };
        let (root, length) = read.map_err(RecordError::in_source)?;
        if is_whole && length < input.len() {
            let extra = input.len() - length;
            return Err(RecordError::detailed(
                "bytes follow the record",
                format_args!("{extra} bytes follow the record"),
            )
            .in_source());
        }

        let record = (DecodedRecord { input, shapes: &plan.shapes, slots: &self.slots }, root);
        let (start, scopes) = (out.len(), &mut self.scopes);
        if let Some(program) = &plan.validated {
            self.draft.clear();
            write(plan, program, record, scopes, &mut self.out, &mut self.draft)?;
        }
        if let Some(printer) = &plan.printer {
            self.draft.clear();
            write(plan, &plan.program, record, scopes, &mut self.out, &mut self.draft)?;
            printer
                .print(&self.draft, &mut self.slots, out)
                .inspect_err(|_| out.truncate(start))?;
            return Ok(length);
        }
        write(plan, &plan.program, record, scopes, &mut self.out, out)?;
        if plan.to.is_raw {
            let mut prefix = ByteCursor::new(&out[start..]);
            prefix.varint()?;
            out.drain(start..start + prefix.at);
        } else if plan.to.syntax == OutputSyntax::Row && out.len() == start {
            // An empty line would not be a row.
            out.extend(b"\"\"");
        }
        Ok(length)
    }
}

/// Appends a valid record to `out`, which an error leaves as it was.
#[inline(always)]
fn write(
    plan: &CompiledPlan,
    program: &WriteProgram,
    record: (DecodedRecord<'_>, Slot),
    scopes: &mut Vec<Slot>,
    buffer: &mut OutputBuffer,
    out: &mut Vec<u8>,
) -> RecordResult {
    let start = out.len();
    std::mem::swap(out, &mut buffer.bytes);
    let written = RecordWriter::write(program, record, scopes, buffer);
    std::mem::swap(out, &mut buffer.bytes);
    let is_unchecked = std::mem::take(&mut buffer.has_unchecked_values);
    written.inspect_err(|_| out.truncate(start))?;
    if (is_unchecked || program.validates)
        && let Some(Err(violation)) =
            plan.target.validation.as_ref().map(|it| it.check(&out[start..]))
    {
        let Some(notes) = &mut buffer.notes else {
            out.truncate(start);
            return Err(violation.into());
        };
        // A field that a preview has left out would be blamed again.
        notes.extend(notes.is_empty().then(|| violation.into()));
    }
    Ok(())
}

impl std::fmt::Debug for Runner {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Runner").finish_non_exhaustive()
    }
}
