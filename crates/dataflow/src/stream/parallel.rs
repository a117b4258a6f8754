//! Spreads batches over threads in turn, and collects their parts in the same order.

use std::io::{self, Read};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread;

use super::StreamError;
use super::chunk::{DeliverChunk, OutputChunk};
use super::split::{Batch, Splitter};
use super::worker::Worker;

/// The threads are not scoped: after an error, one may be waiting for input that never comes.
/// Each ends when it finds that nobody listens.
pub(super) fn run(
    splitter: Splitter<impl Read + Send + 'static>,
    workers: Vec<Worker>,
    deliver: &mut DeliverChunk<'_>,
) -> Result<(), StreamError> {
    let (mut inboxes, mut outboxes, mut threads) = (Vec::new(), Vec::new(), Vec::new());
    for worker in workers {
        let ((inbox, batches), (parts, outbox)) = (sync_channel(0), sync_channel(1));
        threads.push(spawn(move || work(worker, &batches, &parts))?);
        inboxes.push(inbox);
        outboxes.push(outbox);
    }
    let reader = spawn(move || feed(splitter, &inboxes))?;
    for (turn, outbox) in outboxes.iter().enumerate().cycle() {
        if !collect_batch(outbox, deliver)? {
            // A panic closes the channel too, and must not pass for the end of the file.
            // The others come last, since after one they may be waiting to be heard.
            for thread in [threads.swap_remove(turn), reader].into_iter().chain(threads) {
                thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            }
            break;
        }
    }
    Ok(())
}

fn spawn(job: impl FnOnce() + Send + 'static) -> Result<thread::JoinHandle<()>, StreamError> {
    thread::Builder::new()
        .spawn(job)
        .map_err(|error| StreamError::Setup(format!("cannot start a thread: {error}")))
}

fn feed(mut splitter: Splitter<impl Read>, inboxes: &[SyncSender<Batch>]) {
    for inbox in inboxes.iter().cycle() {
        let mut batch = Batch::default();
        let more = splitter.fill(&mut batch);
        if inbox.send(batch).is_err() || !more {
            return;
        }
    }
}

fn work(
    mut worker: Worker,
    batches: &Receiver<Batch>,
    parts: &SyncSender<Result<OutputChunk, StreamError>>,
) {
    let mut send = |part: &mut OutputChunk| {
        let next =
            OutputChunk { output: Vec::with_capacity(part.output.len()), ..OutputChunk::default() };
        let sent = parts.send(Ok(std::mem::replace(part, next)));
        sent.map_err(|_| StreamError::Output(io::ErrorKind::BrokenPipe.into()))
    };
    if let Err(error) =
        batches.iter().try_for_each(|mut batch| worker.convert(&mut batch, &mut send))
    {
        // If nobody listens, there is an earlier error.
        parts.send(Err(error)).ok();
    }
}

/// Tells whether there was a batch.
fn collect_batch(
    outbox: &Receiver<Result<OutputChunk, StreamError>>,
    deliver: &mut DeliverChunk<'_>,
) -> Result<bool, StreamError> {
    for part in outbox {
        let mut part = part?;
        deliver(&mut part)?;
        if part.ends_batch {
            return Ok(true);
        }
    }
    Ok(false)
}
