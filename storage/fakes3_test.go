package storage

import (
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
)

// A fakeS3 is one bucket in memory, with as much of the protocol as Tarn uses.
type fakeS3 struct {
	mu      sync.Mutex
	objects map[string]*fakeObject
	uploads map[string]*fakeObject
	serial  int
}

type fakeObject struct {
	data    []byte
	parts   map[string][]byte // by tag
	writeID string
	tag     string
}

const writeIDHeader = "X-Amz-Meta-" + writeIDKey

func newFakeS3() *fakeS3 {
	return &fakeS3{objects: map[string]*fakeObject{}, uploads: map[string]*fakeObject{}}
}

func refuseS3(w http.ResponseWriter, status int, code string) {
	w.WriteHeader(status)
	fmt.Fprintf(w, "<Error><Code>%s</Code><Message>refused</Message></Error>", code)
}

// s3Operation names what a request asks for.
func s3Operation(r *http.Request) string {
	for _, key := range []string{"list-type", "uploads", "partNumber", "uploadId"} {
		if r.URL.Query().Has(key) {
			return r.Method + " " + key
		}
	}
	return r.Method
}

func (f *fakeS3) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	bucket, key, _ := strings.Cut(r.URL.Path[1:], "/")
	switch {
	case err != nil, r.Method == http.MethodPut && r.Header.Get("Content-MD5") != *digest(body):
		refuseS3(w, http.StatusBadRequest, "BadDigest")
	case bucket != "bucket":
		refuseS3(w, http.StatusNotFound, "NoSuchBucket")
	default:
		if object := f.apply(w, r, key, body); object != nil {
			w.Header().Set(writeIDHeader, object.writeID)
			sendFile(w, r, object.data, object.tag)
		}
	}
}

// apply answers a request, or returns the object to answer it with.
func (f *fakeS3) apply(w http.ResponseWriter, r *http.Request, key string, body []byte) *fakeObject {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.serial++
	query, tag := r.URL.Query(), fmt.Sprint(f.serial)
	id := query.Get("uploadId")
	upload := f.uploads[id]
	if id != "" && upload == nil {
		refuseS3(w, http.StatusNotFound, "NoSuchUpload")
		return nil
	}
	switch s3Operation(r) {
	case "GET", "HEAD":
		if f.objects[key] == nil {
			refuseS3(w, http.StatusNotFound, "NoSuchKey")
		}
		return f.objects[key]
	case "PUT":
		if r.Header.Get("If-None-Match") == "*" && f.objects[key] != nil {
			refuseS3(w, http.StatusPreconditionFailed, "PreconditionFailed")
			return nil
		}
		f.objects[key] = &fakeObject{data: body, writeID: r.Header.Get(writeIDHeader), tag: tag}
	case "DELETE":
		delete(f.objects, key)
	case "GET list-type":
		f.list(w, query.Get("prefix"), query.Has("delimiter"), query.Get("continuation-token"))
	case "POST uploads":
		f.uploads[tag] = &fakeObject{parts: map[string][]byte{}, writeID: r.Header.Get(writeIDHeader), tag: tag}
		fmt.Fprintf(w, "<InitiateMultipartUploadResult><UploadId>%s</UploadId></InitiateMultipartUploadResult>", tag)
	case "PUT partNumber":
		upload.parts[tag] = body
		w.Header().Set("ETag", tag)
	case "POST uploadId":
		var whole struct {
			Tags []string `xml:"Part>ETag"`
		}
		_ = xml.Unmarshal(body, &whole) // or the object comes out empty
		for _, tag := range whole.Tags {
			upload.data = append(upload.data, upload.parts[tag]...)
		}
		f.objects[key] = upload
		delete(f.uploads, id)
		fmt.Fprint(w, "<CompleteMultipartUploadResult/>")
	case "DELETE uploadId":
		delete(f.uploads, id)
	}
	return nil
}

// list sends a page of one entry.
func (f *fakeS3) list(w io.Writer, prefix string, folders bool, after string) {
	var page struct {
		XMLName               xml.Name `xml:"ListBucketResult"`
		Contents              *struct{ Key, Size string }
		CommonPrefixes        *struct{ Prefix string }
		IsTruncated           bool
		NextContinuationToken string
	}
	for _, key := range slices.Sorted(maps.Keys(f.objects)) {
		rest, inside := strings.CutPrefix(key, prefix)
		name, _, deeper := strings.Cut(rest, "/")
		if deeper = deeper && folders; deeper {
			key = prefix + name + "/"
		}
		if !inside || key <= after {
			continue
		}
		if deeper {
			page.CommonPrefixes = &struct{ Prefix string }{key}
		} else {
			page.Contents = &struct{ Key, Size string }{key, fmt.Sprint(len(f.objects[key].data))}
		}
		page.IsTruncated, page.NextContinuationToken = true, key
		break
	}
	_ = xml.NewEncoder(w).Encode(page) // or the client complains
}

func (f *fakeS3) count() (objects, uploads int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return len(f.objects), len(f.uploads)
}

func (f *fakeS3) content(key string) (data []byte, found bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if object := f.objects[key]; object != nil {
		return object.data, true
	}
	return nil, false
}
