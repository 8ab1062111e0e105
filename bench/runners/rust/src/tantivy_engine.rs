//! Tantivy, on one memory-mapped segment.

use std::ops::Bound;

use serde::Deserialize;
use serde_json::Value;
use tantivy::collector::TopDocs;
use tantivy::directory::MmapDirectory;
use tantivy::query::{
    BooleanQuery, BoostQuery, ConstScoreQuery, FuzzyTermQuery, Occur, PhraseQuery, Query,
    RangeQuery, RegexQuery, TermQuery, wildcard_query_to_regex_str,
};
use tantivy::schema::{Field, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::tokenizer::{
    LowerCaser, RemoveLongFilter, SimpleTokenizer, TextAnalyzer, TokenizerManager,
    WhitespaceTokenizer,
};
use tantivy::{Searcher, TantivyDocument, Term};

use crate::protocol::{Answer, Engine, Index, Result};

const ANALYZER: &str = "bench";
const MAX_TOKEN_BYTES: usize = 40;
/// Only sizes the first hash table: the single-segment writer never flushes early.
const WRITER_MEMORY: usize = 2_000_000_000;

#[derive(Default)]
pub struct Tantivy {
    searcher: Option<Searcher>,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct Node {
    kind: String,
    field: String,
    terms: Vec<String>,
    positions: Vec<usize>,
    distance: u8,
    factor: f32,
    must: Vec<Node>,
    should: Vec<Node>,
    must_not: Vec<Node>,
}

pub enum Prepared {
    Ready(Box<dyn Query>),
    /// Making this query builds its automaton, which belongs on the clock.
    Regex(String, Field),
}

impl Engine for Tantivy {
    type Query = Prepared;

    fn build(&self, index: &Index) -> Result<()> {
        let indexing = TextFieldIndexing::default()
            .set_tokenizer(ANALYZER)
            .set_index_option(IndexRecordOption::WithFreqsAndPositions);
        let options = TextOptions::default().set_indexing_options(indexing);
        let mut schema = Schema::builder();
        let fields: Vec<Field> = (index.fields.iter())
            .map(|name| schema.add_text_field(name, options.clone()))
            .collect();
        let tokenizers = TokenizerManager::new();
        tokenizers.register(ANALYZER, analyzer(index.cut));
        let mut writer = tantivy::Index::builder()
            .schema(schema.build())
            .tokenizers(tokenizers)
            .single_segment_index_writer(MmapDirectory::open(&index.path)?, WRITER_MEMORY)?;
        index.each_row(|line| {
            let mut document = TantivyDocument::new();
            for (field, text) in fields.iter().zip(line.split('\t')) {
                document.add_text(*field, text);
            }
            Ok(writer.add_document(document)?)
        })?;
        writer.finalize()?;
        Ok(())
    }

    fn open(&mut self, index: &Index) -> Result<()> {
        let index = tantivy::Index::open_in_dir(&index.path)?;
        self.searcher = Some(index.reader()?.searcher());
        Ok(())
    }

    fn prepare(&mut self, query: Value, limit: usize) -> Result<Prepared> {
        let schema = self.searcher.as_ref().ok_or("no index is open")?.schema();
        let node: Node = serde_json::from_value(query)?;
        Ok(match node.kind.as_str() {
            "wildcard" => Prepared::Regex(
                wildcard_query_to_regex_str(&node.terms[0]).replace("\\?", "."),
                schema.get_field(&node.field)?,
            ),
            "demote" if limit == 0 => Prepared::Ready(node.must[0].query(schema)?),
            _ => Prepared::Ready(node.query(schema)?),
        })
    }

    fn search(&mut self, query: &Prepared, limit: usize) -> Result<Answer> {
        let searcher = self.searcher.as_ref().ok_or("no index is open")?;
        let query: &dyn Query = match query {
            Prepared::Ready(query) => query.as_ref(),
            Prepared::Regex(pattern, field) => &RegexQuery::from_pattern(pattern, *field)?,
        };
        if limit == 0 {
            return Ok(Answer {
                hits: query.count(searcher)?,
                ..Answer::default()
            });
        }
        let top = searcher.search(query, &TopDocs::with_limit(limit).order_by_score())?;
        Ok(Answer {
            hits: top.len(),
            first: top.first().map_or(0.0, |hit| hit.0),
            last: top.last().map_or(0.0, |hit| hit.0),
        })
    }
}

fn analyzer(cut: bool) -> TextAnalyzer {
    let short = RemoveLongFilter::limit(MAX_TOKEN_BYTES);
    if cut {
        return TextAnalyzer::builder(WhitespaceTokenizer::default())
            .filter(short)
            .build();
    }
    TextAnalyzer::builder(SimpleTokenizer::default())
        .filter(short)
        .filter(LowerCaser)
        .build()
}

impl Node {
    fn query(&self, schema: &Schema) -> Result<Box<dyn Query>> {
        match self.kind.as_str() {
            "boolean" => return self.boolean(schema),
            "demote" => return self.demote(schema),
            _ => {}
        }
        let field = schema.get_field(&self.field)?;
        let term = |text: &String| Term::from_field_text(field, text);
        let first = term(&self.terms[0]);
        Ok(match self.kind.as_str() {
            "term" => Box::new(TermQuery::new(first, IndexRecordOption::WithFreqs)),
            "fuzzy" => Box::new(FuzzyTermQuery::new(first, self.distance, true)),
            "phrase" => Box::new(PhraseQuery::new_with_offset_and_slop(
                (self.positions.iter().copied())
                    .zip(self.terms.iter().map(term))
                    .collect(),
                self.distance.into(),
            )),
            // A range needs no automaton, so it is the quickest form of a prefix.
            "prefix" => Box::new(RangeQuery::new(
                Bound::Included(first),
                Bound::Excluded(term(&format!("{}{}", self.terms[0], char::MAX))),
            )),
            kind => return Err(format!("unknown kind of query {kind:?}").into()),
        })
    }

    fn boolean(&self, schema: &Schema) -> Result<Box<dyn Query>> {
        let mut clauses = Vec::new();
        for (occur, nodes) in [
            (Occur::Must, &self.must),
            (Occur::Should, &self.should),
            (Occur::MustNot, &self.must_not),
        ] {
            for node in nodes {
                clauses.push((occur, node.query(schema)?));
            }
        }
        Ok(Box::new(BooleanQuery::new(clauses)))
    }

    /// Tantivy has no such query: this is the union of the rows left alone and those demoted.
    fn demote(&self, schema: &Schema) -> Result<Box<dyn Query>> {
        let unscored = ConstScoreQuery::new(self.must_not[0].query(schema)?, 0.0);
        let both = vec![self.must[0].query(schema)?, Box::new(unscored)];
        let demoted = BoostQuery::new(Box::new(BooleanQuery::intersection(both)), self.factor);
        let either = vec![self.boolean(schema)?, Box::new(demoted)];
        Ok(Box::new(BooleanQuery::union(either)))
    }
}
