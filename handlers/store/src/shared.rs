//! What a store shares with the dispatchers and writers of all its partitions.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use parking_lot::{Mutex, RwLock};
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};

use crate::log::ThrottledLog;
use crate::topology::Topology;
use crate::url::Address;
use crate::{Error, Recorder, RuntimeThread, StoreConfig, StoreRecord};

pub(crate) struct Shared {
    pub config: StoreConfig,
    pub topology: Topology,
    /// The store's record as this node last saw it. Every batch carries a copy.
    pub record: RwLock<StoreRecord>,
    /// Whether the store has been opened. From then on, a partition with no record has lost its data.
    pub is_open: AtomicBool,
    /// Whether the store was opened for an upgrade, which alone may work on an earlier format.
    pub is_upgrade: AtomicBool,
    /// Whether this process serves the store, and is not a job that only visits it.
    pub is_node: AtomicBool,
    /// The masters into which this process has had to load the library.
    pub library_loaded_into: Mutex<HashSet<Address>>,
    pub recorder: RwLock<Option<Arc<dyn Recorder>>>,
    /// When the last rewrite of a private Redis's file began. It is locked during one.
    pub file_rewritten_at: tokio::sync::Mutex<Option<Instant>>,
    pub batch_sizes: Histogram,
    pub log: ThrottledLog,
    pub health_thread: RuntimeThread,
}

impl Shared {
    /// Finds the masters. The record is the one that a new store would get.
    pub async fn new(config: StoreConfig) -> Result<Self, Error> {
        Ok(Self {
            record: RwLock::new(StoreRecord::propose(&config)?),
            topology: Topology::discover(&config).await?,
            is_open: AtomicBool::new(false),
            is_upgrade: AtomicBool::new(false),
            is_node: AtomicBool::new(false),
            library_loaded_into: Mutex::default(),
            recorder: RwLock::default(),
            file_rewritten_at: None.into(),
            batch_sizes: Histogram::new(exponential_buckets(1.0, 2.0, 11)),
            log: ThrottledLog::default(),
            health_thread: RuntimeThread::start("health")?,
            config,
        })
    }
}
