package storage

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// An s3Store is Amazon S3, or a server that speaks its protocol.
type s3Store struct{ oss bool }

func (s s3Store) bucket(ctx context.Context, at place) (bucket, error) {
	if at.host == "" {
		return bucket{}, errors.New("the URL names no bucket")
	}
	client, err := s3Clients.get(ctx, s3Settings(), newS3Client)
	if err == nil && s.oss && client.endpoint == "" {
		err = errors.New("an oss URL needs AWS_ENDPOINT_URL, or endpoint_url in the profile, to name the region's endpoint")
	}
	return bucket{client, &at.host}, err
}

func isFolderKey(key string) bool { return key == "" || strings.HasSuffix(key, "/") }

// folderKey returns the prefix of the keys in a folder.
func folderKey(key string) string {
	if isFolderKey(key) {
		return key
	}
	return key + "/"
}

func (s s3Store) open(ctx context.Context, at place) (Object, error) { return s.object(ctx, at), nil }

func (s s3Store) stream(ctx context.Context, at place) (io.ReadCloser, error) {
	return s.object(ctx, at).stream()
}

func (s s3Store) object(ctx context.Context, at place) *remoteObject {
	return &remoteObject{ctx: ctx, at: at, fetch: func(ctx context.Context, start, end int64) (*transfer, error) {
		if isFolderKey(at.path) {
			return nil, ErrFolder
		}
		b, err := s.bucket(ctx, at)
		if err != nil {
			return nil, err
		}
		in := &s3.GetObjectInput{Bucket: b.name, Key: &at.path}
		if header := rangeHeader(start, end); header != "" {
			in.Range = &header
		}
		out, err := sendOnce(ctx, b, b.GetObject, in)
		if err != nil {
			return nil, err
		}
		return newTransfer(awsmiddleware.GetRawResponse(out.ResultMetadata).(*smithyhttp.Response).Response, out.Body)
	}}
}

func (s s3Store) stat(ctx context.Context, at place) (Entry, error) {
	b, err := s.bucket(ctx, at)
	if err != nil {
		return Entry{}, err
	}
	name := path.Base(at.host + "/" + at.path)
	if !isFolderKey(at.path) {
		head, err := send(ctx, b, b.HeadObject, &s3.HeadObjectInput{Bucket: b.name, Key: &at.path})
		if err == nil {
			return Entry{Name: name, Size: aws.ToInt64(head.ContentLength)}, nil
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return Entry{}, err
		}
	}
	found, err := b.hasFolder(ctx, at.path)
	if err == nil && !found {
		err = fs.ErrNotExist
	}
	return Entry{Name: name, Folder: true}, err
}

func (b bucket) hasFolder(ctx context.Context, key string) (found bool, err error) {
	in := &s3.ListObjectsV2Input{Bucket: b.name, Prefix: new(folderKey(key)), MaxKeys: new(int32(1))}
	err = b.pages(ctx, in, func(page *s3.ListObjectsV2Output) bool {
		found = key == "" || len(page.Contents) > 0
		return !found
	})
	return found, err
}

// pages visits the pages of a listing while visit returns true. Any of them may be empty.
func (b bucket) pages(ctx context.Context, in *s3.ListObjectsV2Input, visit func(*s3.ListObjectsV2Output) bool) error {
	for {
		page, err := send(ctx, b, b.ListObjectsV2, in)
		if err != nil || !visit(page) || !aws.ToBool(page.IsTruncated) {
			return err
		}
		next := aws.ToString(page.NextContinuationToken)
		if next == "" || next == aws.ToString(in.ContinuationToken) {
			return errors.New("the server cuts its listing short, and gives no way to go on")
		}
		in.ContinuationToken = &next
	}
}

func (s s3Store) list(ctx context.Context, at place) (entries []Entry, err error) {
	b, err := s.bucket(ctx, at)
	if err != nil {
		return nil, err
	}
	prefix := folderKey(at.path)
	exists := prefix == ""
	add := func(key *string, size int64, folder bool) {
		exists = true
		// Some tools mark a folder with an empty object of its own name.
		if name := strings.TrimSuffix(strings.TrimPrefix(aws.ToString(key), prefix), "/"); name != "" {
			entries = append(entries, Entry{name, size, folder})
		}
	}
	in := &s3.ListObjectsV2Input{Bucket: b.name, Prefix: &prefix, Delimiter: new("/")}
	err = b.pages(ctx, in, func(page *s3.ListObjectsV2Output) bool {
		for _, object := range page.Contents {
			add(object.Key, aws.ToInt64(object.Size), false)
		}
		for _, folder := range page.CommonPrefixes {
			add(folder.Prefix, 0, true)
		}
		return true
	})
	if err != nil {
		return nil, err
	}
	if !exists {
		return nil, fs.ErrNotExist
	}
	return entries, nil
}

func (s s3Store) remove(ctx context.Context, at place) error {
	b, err := s.bucket(ctx, at)
	if err != nil {
		return err
	}
	if at.path == "" {
		return unsupported("a bucket cannot be removed")
	}
	return b.remove(ctx, at.path)
}

func (b bucket) remove(ctx context.Context, key string) error {
	_, err := send(ctx, b, b.DeleteObject, &s3.DeleteObjectInput{Bucket: b.name, Key: &key})
	return err
}

func (s3Store) makeFolder(context.Context, place) error { return nil }
