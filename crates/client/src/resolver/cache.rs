//! Answers that one background task fetches and keeps current, and any number of resolvers read.

use std::collections::hash_map::Entry;
use std::convert::Infallible;
use std::hash::Hash;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use foldhash::HashMap;
use tokio::runtime::Handle;
use tokio::sync::watch;

use super::{ResolveError, Result};

/// How long a failure is repeated before the registry is asked again.
const FAILURE_STANDS: Duration = Duration::from_secs(2);

/// `None` until the first answer.
type WatchedValue<V> = watch::Receiver<Option<Result<V>>>;

/// `V` is shared by all clones, and each makes a `T` of its own from it, to use without a lock.
pub struct RefreshingCache<K, V, T> {
    runtime: Handle,
    shared: Arc<Mutex<HashMap<K, WatchedValue<V>>>>,
    own: HashMap<K, (WatchedValue<V>, T)>,
    adopt: fn(&V) -> T,
}

pub struct CachePublisher<V>(watch::Sender<Option<Result<V>>>);

impl<V> CachePublisher<V> {
    pub fn publish(&self, value: V) {
        self.0.send_replace(Some(Ok(value)));
    }
}

impl<K: Clone + Eq + Hash, V: Send + Sync + 'static, T> RefreshingCache<K, V, T> {
    pub fn new(runtime: Handle, adopt: fn(&V) -> T) -> Self {
        Self { runtime, shared: Arc::default(), own: HashMap::default(), adopt }
    }

    /// Where no task has the key, `keep` makes one, which publishes values until it fails.
    pub async fn get<F>(
        &mut self,
        key: K,
        keep: impl FnOnce(&K, CachePublisher<V>) -> F,
    ) -> Result<&mut T>
    where
        F: Future<Output = Result<Infallible>> + Send + 'static,
    {
        let entry = match self.own.entry(key) {
            Entry::Occupied(own) if matches!(own.get().0.has_changed(), Ok(false)) => {
                return Ok(&mut own.into_mut().1);
            }
            entry => entry,
        };
        let mut feed = {
            let mut shared = self.shared.lock().unwrap_or_else(PoisonError::into_inner);
            shared.retain(|_, feed| feed.has_changed().is_ok());
            let start = || spawn(&self.runtime, |publisher| keep(entry.key(), publisher));
            shared.entry(entry.key().clone()).or_insert_with(start).clone()
        };
        let adopted = match feed.wait_for(Option::is_some).await.as_deref() {
            Ok(Some(answer)) => (self.adopt)(answer.as_ref().map_err(Clone::clone)?),
            _ => return Err(ResolveError::Unusable("the resolver's thread failed".to_owned())),
        };
        Ok(&mut entry.insert_entry((feed, adopted)).into_mut().1)
    }
}

fn spawn<V: Send + Sync + 'static, F>(
    runtime: &Handle,
    keep: impl FnOnce(CachePublisher<V>) -> F,
) -> WatchedValue<V>
where
    F: Future<Output = Result<Infallible>> + Send + 'static,
{
    let (sender, feed) = watch::channel(None);
    let keeping = keep(CachePublisher(sender.clone()));
    runtime.spawn(async move {
        let Err(failure) = keeping.await;
        sender.send_replace(Some(Err(failure)));
        // Then the feed closes, which makes room for a new task.
        tokio::time::sleep(FAILURE_STANDS).await;
    });
    feed
}

impl<K, V, T> Clone for RefreshingCache<K, V, T> {
    fn clone(&self) -> Self {
        let (runtime, shared) = (self.runtime.clone(), self.shared.clone());
        Self { runtime, shared, own: HashMap::default(), adopt: self.adopt }
    }
}
