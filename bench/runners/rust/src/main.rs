//! Runs Tantivy, or paimon-ftindex when given the path of its C library.

mod ftindex;
mod protocol;
mod reference;
mod tantivy_engine;

fn main() -> protocol::Result<()> {
    match std::env::args().nth(1) {
        Some(library) => protocol::serve(reference::Reference::load(&library)?),
        None => protocol::serve(tantivy_engine::Tantivy::default()),
    }
}
