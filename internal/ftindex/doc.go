// Package ftindex converts the archives of Paimon's native engine, paimon-ftindex 0.1.0,
// into Tarn's. Nothing is searched here: each of Tantivy's segments becomes one run of a
// segment.Builder.
//
// Such an archive is "PFTIDX01", a version and the size of a header, both big-endian
// int32; the header, in JSON; and the files of a Tantivy 0.26.1 index, end to end:
//
//	meta.json       the segments and the fields
//	ID.fast         a segment's row ids
//	ID.fieldnorm    each field's lengths, rounded to one byte as Tarn's are
//	ID.term         each field's terms, and how many documents hold each
//	ID.idx          each term's documents and frequencies
//	ID.pos          each term's positions
//	ID.store        the row ids once more, which are not read
//
// Integers in these files are little-endian. A segment's files have checksums. The header
// and meta.json have none, so they are checked against each other and against the
// segments. That leaves unguarded the options' numbers, language and stop words.
//
// Bytes that pass their checksum are still not trusted: any input gives an error or a
// sound archive.
package ftindex
