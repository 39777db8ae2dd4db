//! One query for all who ask the same at the same time.

use std::hash::Hash;
use std::sync::Arc;
use std::time::Instant;

use quick_cache::sync::Cache;
use tokio::sync::Mutex;

use super::Result;

const KEYS_REMEMBERED: usize = 256;

/// When the last read began, and what it gave unless it failed.
type LastRead<V> = Mutex<Option<(Instant, Option<V>)>>;

/// Not a cache: a caller only takes a read that began after it asked, so it sees every write that came before.
pub struct SharedReads<K, V>(Cache<K, Arc<LastRead<V>>>);

impl<K: Eq + Hash + Clone, V: Clone> SharedReads<K, V> {
    pub fn new() -> Self {
        Self(Cache::new(KEYS_REMEMBERED))
    }

    pub async fn get(&self, key: &K, read: impl Future<Output = Result<V>>) -> Result<V> {
        let asked = Instant::now();
        let slot = self.0.get_or_insert_with(key, || Result::Ok(Arc::default()))?;
        let mut last = slot.lock().await;
        match last.as_ref().filter(|(began, _)| *began > asked) {
            Some((_, Some(value))) => Ok(value.clone()),
            // Each gets an error of its own, and must not wait for the others' timeouts in turn.
            Some((_, None)) => {
                drop(last);
                read.await
            }
            None => {
                let (began, result) = (Instant::now(), read.await);
                *last = Some((began, result.as_ref().ok().cloned()));
                result
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[tokio::test]
    async fn those_who_ask_during_a_read_share_the_next() {
        let (reads, count) = (SharedReads::new(), Cell::new(0));
        let ask = async || {
            let read = async {
                count.set(count.get() + 1);
                tokio::task::yield_now().await;
                Ok(count.get())
            };
            reads.get(&(), read).await.unwrap()
        };
        assert_eq!(tokio::join!(ask(), ask(), ask()), (1, 2, 2));
        assert_eq!(ask().await, 3);
    }
}
