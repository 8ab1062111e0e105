//! The runner's side of the protocol that the Go package bench/protocol defines.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader, stdin};
use std::time::Instant;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
pub type Counters = BTreeMap<&'static str, f64>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Request {
    Build(Index),
    Open(Index),
    Search(Search),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Index {
    pub path: String,
    pub rows: String,
    pub fields: Vec<String>,
    pub options: BTreeMap<String, String>,
    pub cut: bool,
    pub shard_rows: i64,
    pub shards: usize,
    pub cold: bool,
    pub delay_nanos: u64,
}

#[derive(Deserialize)]
struct Search {
    queries: Vec<Value>,
    limit: usize,
    passes: usize,
}

#[derive(Serialize, Default, Clone, Copy)]
pub struct Answer {
    pub hits: usize,
    pub first: f32,
    pub last: f32,
}

#[derive(Serialize, Default)]
struct Reply {
    nanos: Vec<u128>,
    answers: Vec<Answer>,
    counters: Counters,
}

pub trait Engine {
    type Query;
    fn build(&self, index: &Index) -> Result<()>;
    fn open(&mut self, index: &Index) -> Result<()>;
    /// Does what may be done before the clock starts.
    fn prepare(&mut self, query: Value, limit: usize) -> Result<Self::Query>;
    fn search(&mut self, query: &Self::Query, limit: usize) -> Result<Answer>;
    /// Returns the totals since the last call.
    fn take_counters(&mut self) -> Counters {
        Counters::new()
    }
}

impl Index {
    /// Streams the rows, each with its newline.
    pub fn each_row(&self, mut add: impl FnMut(&mut String) -> Result<()>) -> Result<()> {
        let mut rows = BufReader::with_capacity(1 << 20, File::open(&self.rows)?);
        let mut line = String::new();
        while rows.read_line(&mut line)? > 0 {
            add(&mut line)?;
            line.clear();
        }
        Ok(())
    }
}

pub fn serve(mut engine: impl Engine) -> Result<()> {
    for line in stdin().lines() {
        let mut reply = Reply::default();
        match serde_json::from_str(&line?)? {
            Request::Build(index) => {
                let start = Instant::now();
                engine.build(&index)?;
                reply.nanos.push(start.elapsed().as_nanos());
            }
            Request::Open(index) => engine.open(&index)?,
            Request::Search(search) => reply = time(&mut engine, search)?,
        }
        println!("{}", serde_json::to_string(&reply)?);
    }
    Ok(())
}

fn time(engine: &mut impl Engine, search: Search) -> Result<Reply> {
    let queries = search
        .queries
        .into_iter()
        .map(|query| engine.prepare(query, search.limit))
        .collect::<Result<Vec<_>>>()?;
    let mut nanos = vec![u128::MAX; queries.len()];
    let mut answers = vec![Answer::default(); queries.len()];
    for _ in 0..search.passes {
        for (i, query) in queries.iter().enumerate() {
            let start = Instant::now();
            answers[i] = engine.search(query, search.limit)?;
            nanos[i] = nanos[i].min(start.elapsed().as_nanos());
        }
    }
    Ok(Reply {
        nanos,
        answers,
        counters: engine.take_counters(),
    })
}
