package storage

import (
	"bytes"
	"cmp"
	"context"
	"crypto/md5"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"path"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/tarn/tarn/internal/parallel"
)

const (
	// Parts double in size after each partsPerSize of them, so that the 10,000
	// which S3 allows hold 8 TB while an ordinary upload needs little memory.
	firstPartSize = 8 << 20
	partsPerSize  = 1000
	parallelParts = 4
	// writeIDKey names the metadata by which a writer knows its own object.
	writeIDKey = "tarn-write-id"
)

const errNotConditional = unsupported("the server does not honour If-None-Match, so it cannot create a file exclusively")

// An upload is a draft in a bucket. A small or exclusive one goes in one
// request, and any other in parts.
type upload struct {
	ctx       context.Context
	bucket    bucket
	key       string
	exclusive bool
	metadata  map[string]string
	pending   []byte

	id      *string // once there are parts
	parts   []*types.CompletedPart
	sending parallel.Group
	partCtx context.Context // ends when a part fails
	stop    context.CancelFunc
}

func (s s3Store) create(ctx context.Context, at place, exclusive bool) (draft, error) {
	if isFolderKey(at.path) {
		return nil, ErrFolder
	}
	b, err := s.bucket(ctx, at)
	if err != nil {
		return nil, err
	}
	// This also finds a wrong bucket or key before the caller's work, not after.
	// The right to write need not come with the right to list.
	isFolder, err := b.hasFolder(ctx, at.path)
	switch refusal, refused := errors.AsType[*statusError](err); {
	case isFolder:
		return nil, ErrFolder
	case err != nil && (!refused || refusal.code != "AccessDenied"):
		return nil, err
	case exclusive:
		if err := b.checkConditional(ctx, at.path); err != nil {
			return nil, err
		}
	}
	return &upload{ctx: ctx, bucket: b, key: at.path, exclusive: exclusive, metadata: map[string]string{writeIDKey: rand.Text()}}, nil
}

// checkConditional tries If-None-Match beside a key, since some servers other
// than Amazon's ignore it in silence.
func (b bucket) checkConditional(ctx context.Context, beside string) error {
	if _, known := b.conditional.Load(*b.name); known || b.endpoint == "" {
		return nil
	}
	folder, _ := path.Split(beside)
	probe := &upload{ctx: ctx, bucket: b, key: folder + draftName(), exclusive: true}
	defer func() {
		ctx, cancel := tidying(ctx)
		defer cancel()
		_ = b.remove(ctx, probe.key) // at worst, an empty hidden object stays
	}()
	err := probe.put()
	if err == nil {
		err = probe.put()
	}
	switch {
	case hasStatus(err, http.StatusPreconditionFailed):
		b.conditional.Store(*b.name, true)
		return nil
	case err == nil, errors.Is(err, errors.ErrUnsupported):
		return errNotConditional
	}
	return err
}

func (u *upload) Write(p []byte) (int, error) {
	rest := p
	for !u.exclusive {
		size := firstPartSize << (len(u.parts) / partsPerSize)
		room := size - len(u.pending)
		if len(rest) <= room {
			break
		}
		u.pending, rest = append(u.pending, rest[:room]...), rest[room:]
		if err := u.sendPart(); err != nil {
			return 0, err
		}
		u.pending = make([]byte, 0, size)
	}
	u.pending = append(u.pending, rest...)
	return len(p), nil
}

// sendPart starts to send the pending bytes.
func (u *upload) sendPart() error {
	if u.id == nil {
		if err := u.begin(); err != nil {
			return err
		}
	}
	if u.partCtx.Err() != nil {
		return cmp.Or(u.sending.Wait(), u.partCtx.Err())
	}
	b, data := u.bucket, u.pending
	part := &types.CompletedPart{PartNumber: new(int32(len(u.parts) + 1))}
	u.parts = append(u.parts, part)
	u.sending.Go(func() error {
		in := s3.UploadPartInput{Bucket: b.name, Key: &u.key, UploadId: u.id, PartNumber: part.PartNumber, ContentMD5: digest(data)}
		out, err := retry(u.partCtx, func() (*s3.UploadPartOutput, error) {
			in.Body = bytes.NewReader(data)
			return sendOnce(u.partCtx, b, b.UploadPart, &in)
		})
		if err == nil {
			part.ETag = out.ETag
		}
		return err
	})
	return nil
}

// begin is not cancelled: an upload whose id never arrived could not be aborted.
func (u *upload) begin() error {
	ctx, cancel := lingering(u.ctx)
	defer cancel()
	b := u.bucket
	out, err := send(ctx, b, b.CreateMultipartUpload, &s3.CreateMultipartUploadInput{Bucket: b.name, Key: &u.key, Metadata: u.metadata})
	if err != nil {
		return err
	}
	if u.id = out.UploadId; u.id == nil {
		return errors.New("the server gives no id for a multipart upload")
	}
	ctx, u.stop = context.WithCancel(u.ctx)
	u.sending, u.partCtx = parallel.NewGroup(ctx, parallelParts)
	return nil
}

func digest(data []byte) *string {
	sum := md5.Sum(data)
	return new(base64.StdEncoding.EncodeToString(sum[:]))
}

func (u *upload) commit() error {
	if u.id == nil {
		return u.settle(u.put())
	}
	defer u.stop()
	if err := cmp.Or(u.sendPart(), u.sending.Wait()); err != nil {
		return err
	}
	b, whole := u.bucket, new(types.CompletedMultipartUpload)
	for _, part := range u.parts {
		whole.Parts = append(whole.Parts, *part)
	}
	in := s3.CompleteMultipartUploadInput{Bucket: b.name, Key: &u.key, UploadId: u.id, MultipartUpload: whole}
	return u.settle(u.publish(func(ctx context.Context) error {
		_, err := sendOnce(ctx, b, b.CompleteMultipartUpload, &in)
		return err
	}))
}

// publish makes attempts at the request that puts the object in place. One that has begun is
// not cancelled, since the server might carry it out after the writer had reported a failure.
func (u *upload) publish(attempt func(context.Context) error) error {
	steady, cancel := lingering(u.ctx)
	defer cancel()
	var first *sighting
	_, err := retry(u.ctx, func() (any, error) {
		// An attempt whose answer was lost may have been carried out. To repeat it
		// after another's write would bring back what that one has done away with.
		if !u.exclusive {
			now, err := u.look(u.ctx)
			switch first = cmp.Or(first, now); {
			case now == nil, now.own:
				return nil, err
			case now.refused && !first.refused: // the right to write need not come with the right to look
				return nil, err
			case now.version != first.version:
				return nil, errors.New("another writer has changed the file during this write")
			}
		}
		if err := u.ctx.Err(); err != nil {
			return nil, err
		}
		return nil, attempt(steady)
	})
	return err
}

func (u *upload) put() error {
	b := u.bucket
	in := s3.PutObjectInput{Bucket: b.name, Key: &u.key, Metadata: u.metadata, ContentMD5: digest(u.pending)}
	if u.exclusive {
		in.IfNoneMatch = new("*")
	}
	return u.publish(func(ctx context.Context) error {
		in.Body = bytes.NewReader(u.pending)
		_, err := sendOnce(ctx, b, b.PutObject, &in)
		return err
	})
}

// A sighting is what a server says of the object under an upload's key.
type sighting struct {
	version string // empty if there is none, or the server refuses to say
	own     bool
	refused bool
}

// look returns no sighting if its fault may pass, and one beside the error otherwise.
func (u *upload) look(ctx context.Context) (*sighting, error) {
	b := u.bucket
	head, err := sendOnce(ctx, b, b.HeadObject, &s3.HeadObjectInput{Bucket: b.name, Key: &u.key})
	switch {
	case passing(err):
		return nil, err
	case err != nil:
		return &sighting{refused: !errors.Is(err, fs.ErrNotExist)}, err
	}
	writer := head.Metadata[writeIDKey]
	return &sighting{version: aws.ToString(head.ETag) + writer, own: writer == u.metadata[writeIDKey]}, nil
}

// settle finds out what became of a last request that seemed to fail. If only
// its answer was lost, the retry was refused because of our own object.
func (u *upload) settle(err error) error {
	if err == nil {
		return nil
	}
	ctx, cancel := tidying(u.ctx)
	defer cancel()
	now, headErr := retry(ctx, func() (*sighting, error) { return u.look(ctx) })
	switch {
	case headErr == nil && now.own:
		return nil
	case !hasStatus(err, http.StatusPreconditionFailed):
		return err
	case headErr != nil:
		return fmt.Errorf("the key is taken, perhaps by this very write: %s", cause(headErr).Error())
	}
	return fs.ErrExist
}

func (u *upload) discard() {
	if u.id == nil {
		return
	}
	u.stop()
	_ = u.sending.Wait() // the parts no longer matter
	ctx, cancel := tidying(u.ctx)
	defer cancel()
	b := u.bucket
	// If this fails too, only the bucket's lifecycle rule can clear the parts.
	_, _ = send(ctx, b, b.AbortMultipartUpload, &s3.AbortMultipartUploadInput{Bucket: b.name, Key: &u.key, UploadId: u.id})
}
