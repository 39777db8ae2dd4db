//! Parsing and comparing, off the async threads and within bounds.

use std::num::NonZero;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use schemagate_engine::budget::{Budget, Limits};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::{Error, Result};
use crate::blocking;

/// Work on less input than this is mostly over in milliseconds, and does not wait behind the rest.
const LIGHT_BYTES: usize = 256 << 10;
/// Light work that takes longer makes way for the next.
const LIGHT_TIME: Duration = Duration::from_millis(100);
/// Work that has begun cannot wait again, so the slow lane shares the cores among more than it has.
const SLOW_FOR_EACH_CORE: usize = 8;
/// Reading takes about this many times the size of its input in memory.
const MEMORY_FOR_EACH_BYTE: usize = 3;

/// Work queues for a lane, instead of crowding out the async threads.
pub struct Workers {
    light: Arc<Semaphore>,
    heavy: Arc<Semaphore>,
    /// For what was taken for light, and runs long.
    slow: Arc<Semaphore>,
    /// A permit for each piece of work that may wait or run.
    queue: Arc<Semaphore>,
    places: usize,
    /// A permit for each MiB that heavy work may take together.
    memory: Arc<Semaphore>,
    memory_mib: u32,
    pub limits: Limits,
}

/// What a piece of work occupies. Its thread has a share in it, since cancelled work takes a moment to end.
struct Seat {
    _place: OwnedSemaphorePermit,
    _memory: OwnedSemaphorePermit,
    lane: Mutex<OwnedSemaphorePermit>,
}

impl Workers {
    pub fn new(places: usize, memory_mib: u32, limits: Limits) -> Self {
        Self::on(std::thread::available_parallelism().map_or(1, NonZero::get), places, memory_mib, limits)
    }

    fn on(cores: usize, places: usize, memory_mib: u32, limits: Limits) -> Self {
        let [light, heavy, slow, queue, memory] =
            [cores, cores, SLOW_FOR_EACH_CORE * cores, places, memory_mib as usize]
                .map(|permits| Arc::new(Semaphore::new(permits)));
        Self { light, heavy, slow, queue, places, memory, memory_mib, limits }
    }

    /// How many pieces of work wait or run, with those that were abandoned and have not ended yet.
    pub fn queued(&self) -> usize {
        self.places - self.queue.available_permits()
    }

    /// `bytes` is the size of the work's input, or `usize::MAX` if that is not known.
    pub async fn run<T: Send + 'static>(
        &self,
        bytes: usize,
        work: impl FnOnce(&Budget) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let is_light = bytes < LIGHT_BYTES;
        let seat = self.seat(if is_light { &self.light } else { &self.heavy }, self.share_for(bytes)).await?;
        let share = Arc::clone(&seat);
        let mut running = std::pin::pin!(blocking::run(self.limits, move |budget| {
            let _share = share;
            work(budget)
        }));
        let outcome = tokio::select! {
            outcome = &mut running => outcome,
            () = self.make_way(&seat), if is_light => running.await,
        };
        outcome.map_err(Error::internal)?
    }

    /// In MiB. Work that needs more than there is runs alone.
    fn share_for(&self, bytes: usize) -> u32 {
        let needed = bytes.checked_mul(MEMORY_FOR_EACH_BYTE).map_or(0, |needed| needed >> 20);
        needed.min(self.memory_mib as usize) as u32
    }

    async fn seat(&self, lane: &Arc<Semaphore>, memory_mib: u32) -> Result<Arc<Seat>> {
        let full =
            |_| Error::Busy(format!("its queue of {} pieces of work is full (--max-queue)", self.places));
        let place = Arc::clone(&self.queue).try_acquire_owned().map_err(full)?;
        let memory =
            Arc::clone(&self.memory).acquire_many_owned(memory_mib).await.map_err(Error::internal)?;
        let lane = Arc::clone(lane).acquire_owned().await.map_err(Error::internal)?;
        Ok(Arc::new(Seat { _place: place, _memory: memory, lane: Mutex::new(lane) }))
    }

    /// Moves a seat to the slow lane, once its time is up and there is room.
    async fn make_way(&self, seat: &Seat) {
        tokio::time::sleep(LIGHT_TIME).await;
        if let Ok(slow) = Arc::clone(&self.slow).acquire_owned().await {
            *seat.lane.lock().unwrap_or_else(PoisonError::into_inner) = slow;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use tokio::sync::oneshot;
    use tokio::task::JoinHandle;

    use super::*;

    /// Work that has begun and heeds no cancellation. It ends when the sender is dropped.
    async fn stubborn(workers: &Arc<Workers>, bytes: usize) -> (mpsc::Sender<()>, JoinHandle<Result<()>>) {
        let ((started, has_started), (end, ended)) = (oneshot::channel(), mpsc::channel());
        let workers = Arc::clone(workers);
        let work = move |_: &Budget| {
            started.send(()).unwrap();
            ended.recv().unwrap_err();
            Ok(())
        };
        let request = tokio::spawn(async move { workers.run(bytes, work).await });
        let patience = Duration::from_secs(120);
        tokio::time::timeout(patience, has_started).await.expect("it never got a lane").unwrap();
        (end, request)
    }

    #[tokio::test]
    async fn light_work_waits_neither_for_heavy_work_nor_for_light_work_that_runs_long() {
        let workers = Arc::new(Workers::on(1, 100, 0, Limits::DEFAULT));
        let mut running = vec![stubborn(&workers, LIGHT_BYTES).await];
        for _ in 0..=SLOW_FOR_EACH_CORE {
            running.push(stubborn(&workers, 0).await);
        }
        // The last has found no room in the slow lane, which bounds how much runs at once.
        assert_eq!([&workers.light, &workers.slow].map(|lane| lane.available_permits()), [0, 0]);
        for (end, request) in running {
            drop(end);
            assert!(request.await.unwrap().is_ok());
        }
        assert_eq!(workers.queued(), 0);
    }

    #[tokio::test]
    async fn large_work_waits_for_memory_though_a_core_is_free() {
        let workers = Arc::new(Workers::on(2, 100, 10, Limits::DEFAULT));
        let (end, first) = stubborn(&workers, 1 << 30).await;
        let mut second = std::pin::pin!(workers.run(1 << 20, |_| Ok(())));
        assert!(futures_util::FutureExt::now_or_never(&mut second).is_none());
        assert_eq!(workers.heavy.available_permits(), 1);
        assert!(workers.run(0, |_| Ok(())).await.is_ok());
        drop(end);
        assert!(first.await.unwrap().is_ok() && second.await.is_ok());
    }

    #[tokio::test]
    async fn abandoned_work_is_counted_until_it_ends() {
        let workers = Arc::new(Workers::on(1, 1, 0, Limits::DEFAULT));
        let (end, request) = stubborn(&workers, LIGHT_BYTES).await;
        request.abort();
        assert!(request.await.is_err_and(|error| error.is_cancelled()));
        assert_eq!(workers.queued(), 1);
        assert!(matches!(workers.run(0, |_| Ok(())).await, Err(Error::Busy(_))));
        drop(end);
        drop(workers.queue.acquire().await.unwrap());
        assert_eq!(workers.queued(), 0);
    }
}
