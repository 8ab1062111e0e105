package segment

import (
	"bytes"

	"github.com/tarn/tarn/archive"
	"github.com/tarn/tarn/internal/blockio"
	"github.com/tarn/tarn/postings"
)

// A field's lengths are a norm for each document from the first on, in a block for
// each container.

func writeLengths(out *archive.SectionWriter, norms []byte, firstDoc int) error {
	var block []byte
	for key := range postings.Keys(len(norms)) {
		from, to := max(key*postings.ContainerDocs, firstDoc), min((key+1)*postings.ContainerDocs, len(norms))
		block = blockio.Seal(append(block[:0], norms[from:to]...), 0)
		if _, err := out.Write(block); err != nil {
			return err
		}
	}
	return nil
}

func (f *Field) lengthsSize() int64 {
	return int64(f.Docs-f.firstDoc) + int64(postings.Keys(f.Docs))*blockio.ChecksumSize
}

func (f *Field) lengthsBlock(key int) blockio.Block {
	from := max(int64(key)*postings.ContainerDocs, int64(f.firstDoc))
	to := min(int64(key+1)*postings.ContainerDocs, int64(f.Docs))
	return blockio.Block{
		Offset: f.lengths + from - int64(f.firstDoc) + int64(key)*blockio.ChecksumSize,
		Size:   to - from + blockio.ChecksumSize,
	}
}

func (f *Field) lengthsDecoder(key int) blockio.Decoder {
	return func(data []byte) (any, int, error) {
		// bytes.Join does not clear what it is about to fill.
		before := max(f.firstDoc-key*postings.ContainerDocs, 0)
		norms := postings.Norms(bytes.Join([][]byte{noNorms[:before], data, noNorms[before+len(data) : f.NormsSize(key)]}, nil))
		return &norms, len(norms), nil
	}
}

var noNorms [postings.ContainerDocs]byte

// Norms returns the norms of the documents with a key. After a failure they are all 0.
func (f *Field) Norms(fetcher *blockio.Fetcher, key int) postings.Norms {
	block := f.lengthsBlock(key)
	norms := blockio.Cached[postings.Norms](fetcher, block.Offset)
	if norms == nil {
		if pair := key ^ 1; pair < postings.Keys(f.Docs) { // a search seldom needs only one, and one read gets both
			f.wantNorms(fetcher, pair)
		}
		if norms = blockio.Load[postings.Norms](fetcher, block, f.lengthsDecoder(key)); norms == nil {
			return noNorms[:]
		}
	}
	return *norms
}

// WantLengths is WantNorms for every field.
func (s *Segment) WantLengths(fetcher *blockio.Fetcher) {
	for i := range s.Fields {
		s.Fields[i].WantNorms(fetcher)
	}
}

// WantNorms adds the field's norms to the next round, as far as it has room.
func (f *Field) WantNorms(fetcher *blockio.Fetcher) {
	for key := range postings.Keys(f.Docs) {
		if !f.wantNorms(fetcher, key) {
			return
		}
	}
}

func (f *Field) wantNorms(fetcher *blockio.Fetcher, key int) bool {
	block := f.lengthsBlock(key)
	return blockio.Cached[postings.Norms](fetcher, block.Offset) != nil || fetcher.Want(block, f.lengthsDecoder(key))
}
