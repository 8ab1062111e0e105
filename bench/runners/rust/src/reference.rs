//! paimon-ftindex, called through the C library in its wheel, so that no Python is on the clock.

use std::ffi::{CStr, CString};
use std::mem;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use serde_json::Value;

use crate::ftindex::{BYTES, Library, READS, Reader, Writer};
use crate::protocol::{Answer, Counters, Engine, Index, Result};

pub struct Reference {
    library: &'static Library,
    /// None when each search opens the archives.
    reader: Option<Reader>,
    archives: Vec<PathBuf>,
    delay: Duration,

    row_ids: Vec<i64>,
    scores: Vec<f32>,
}

impl Reference {
    pub fn load(library: &str) -> Result<Self> {
        Ok(Self {
            library: Library::load(library)?,
            reader: None,
            archives: Vec::new(),
            delay: Duration::ZERO,
            row_ids: Vec::new(),
            scores: Vec::new(),
        })
    }

    /// Opens, searches and closes each archive, and keeps the best scores, as Paimon does.
    fn search_cold(&mut self, query: &CStr, limit: usize) -> Result<Answer> {
        let mut best = Vec::new();
        for path in &self.archives {
            let reader = Reader::open(self.library, path, self.delay)?;
            let hits = reader.search(query, &mut self.row_ids, &mut self.scores)?;
            best.extend_from_slice(&self.scores[..hits]);
            best.sort_by(|a, b| b.total_cmp(a));
            best.truncate(limit);
        }
        Ok(answer(&best))
    }
}

impl Engine for Reference {
    type Query = CString;

    fn build(&self, index: &Index) -> Result<()> {
        let new_writer = || Writer::new(self.library, &index.options);
        let (mut writer, mut shard, mut rows) = (new_writer()?, 0, 0);
        index.each_row(|line| {
            if rows > 0 && rows == index.shard_rows {
                mem::replace(&mut writer, new_writer()?).finish(&archive(index, shard))?;
                (shard, rows) = (shard + 1, 0);
            }
            line.pop();
            line.push('\0');
            rows += 1;
            writer.add(rows - 1, CStr::from_bytes_with_nul(line.as_bytes())?)
        })?;
        writer.finish(&archive(index, shard))
    }

    fn open(&mut self, index: &Index) -> Result<()> {
        self.delay = Duration::from_nanos(index.delay_nanos);
        self.archives = (0..index.shards.max(1))
            .map(|shard| archive(index, shard))
            .collect();
        if !index.cold {
            self.reader = Some(Reader::open(self.library, &self.archives[0], self.delay)?);
        }
        Ok(())
    }

    fn prepare(&mut self, query: Value, limit: usize) -> Result<CString> {
        self.row_ids.resize(limit, 0);
        self.scores.resize(limit, 0.0);
        Ok(CString::new(query.to_string())?)
    }

    fn search(&mut self, query: &CString, limit: usize) -> Result<Answer> {
        let Some(reader) = &self.reader else {
            return self.search_cold(query, limit);
        };
        let hits = reader.search(query, &mut self.row_ids, &mut self.scores)?;
        Ok(answer(&self.scores[..hits]))
    }

    fn take_counters(&mut self) -> Counters {
        if self.reader.is_some() {
            return Counters::new();
        }
        let reads = READS.swap(0, Relaxed) as f64;
        let kilobytes = BYTES.swap(0, Relaxed) as f64 / 1000.0;
        // It waits for each read before it makes the next.
        Counters::from([("requests", reads), ("rounds", reads), ("KB", kilobytes)])
    }
}

fn archive(index: &Index, shard: usize) -> PathBuf {
    Path::new(&index.path).join(shard.to_string())
}

fn answer(scores: &[f32]) -> Answer {
    Answer {
        hits: scores.len(),
        first: scores.first().copied().unwrap_or(0.0),
        last: scores.last().copied().unwrap_or(0.0),
    }
}
