//! The last step between converted records and their file.

use std::io::{self, Write};

use compound_columnar::TableWriter;
use compound_dataflow::csv_text::CsvGuard;

/// Each write must hold whole records, as those of a stream do.
pub struct RecordWriter<W> {
    out: W,
    encoding: Encoding,
}

enum Encoding {
    Verbatim,
    Csv(CsvGuard),
    Table(TableWriter),
}

impl<W: Write> RecordWriter<W> {
    /// CSV has a `guard`.
    pub fn plain(out: W, guard: Option<CsvGuard>) -> Self {
        Self { out, encoding: guard.map_or(Encoding::Verbatim, Encoding::Csv) }
    }

    pub fn table(out: W, table: TableWriter) -> Self {
        Self { out, encoding: Encoding::Table(table) }
    }

    /// Ends the file, which then holds the records that were written, even after a bad one.
    pub fn finish(mut self) -> io::Result<W> {
        match self.encoding {
            Encoding::Table(table) => table.finish(&mut self.out)?,
            Encoding::Csv(CsvGuard { formulas: formulas @ 1.., .. }) => eprintln!(
                "warning: cells that a spreadsheet would run are behind an apostrophe, {formulas} in all; --keep-formulas leaves it out"
            ),
            _ => {}
        }
        self.out.flush().map(|()| self.out)
    }
}

impl<W: Write> Write for RecordWriter<W> {
    fn write(&mut self, records: &[u8]) -> io::Result<usize> {
        match &mut self.encoding {
            Encoding::Verbatim => self.out.write_all(records)?,
            Encoding::Csv(guard) => self.out.write_all(guard.guard(records))?,
            Encoding::Table(table) => table.write(records, &mut self.out)?,
        }
        Ok(records.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
