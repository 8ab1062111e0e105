package storage

import (
	"path/filepath"
	"testing"
)

func TestLocalPath(t *testing.T) {
	for location, want := range map[string]string{
		"a%20b":                "a%20b",
		"./s3://b":             "./s3://b",
		"file:name":            "file:name",
		"file:///tmp/a%20b":    filepath.FromSlash("/tmp/a b"),
		"file:/tmp/100%":       filepath.FromSlash("/tmp/100%"),
		"FILE://localhost/tmp": filepath.FromSlash("/tmp"),
		"file://localhost.txt": "localhost.txt",
		"s3://bucket/key":      "",
	} {
		if got, ok := LocalPath(location); got != want || ok != (want != "") {
			t.Errorf("LocalPath(%q) = %q, %t; want %q", location, got, ok, want)
		}
	}
}

func TestJoin(t *testing.T) {
	for _, c := range [][3]string{
		{"a/", "b/c", filepath.FromSlash("a/b/c")},
		{"s3://bucket", "a b", "s3://bucket/a b"},
		{"s3://bucket/what?/", "100%", "s3://bucket/what?/100%"},
		{"hdfs:///", "a", "hdfs:///a"},
		{"https://host/index/?token=x", "a b/c?#%", "https://host/index/a%20b/c%3F%23%25?token=x"},
	} {
		if got := Join(c[0], c[1]); got != c[2] {
			t.Errorf("Join(%q, %q) = %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestRedact(t *testing.T) {
	for location, want := range map[string]string{
		"me@home/what?a=b":                     "me@home/what?a=b",
		"https://me:secret@host:8/a?sig=x#y":   "https://host:8/a",
		"https://token@[::1]:8/me@home":        "https://[::1]:8/me@home",
		"https://host?secret":                  "https://host",
		"https://me:se?c#r@et@host/a":          "https://host/a",
		"s3://key:sec/ret@bucket/a":            "s3://bucket/a",
		"s3://key:/secret@bucket/a":            "s3://bucket/a",
		"s3://bucket/a?X-Amz-Signature=x":      "s3://bucket/a",
		"s3://bucket/what?":                    "s3://bucket/what?",
		"hdfs://node:8020/user/me@home":        "hdfs://node:8020/user/me@home",
		"https://host?to=me@home&sig=secret":   "https://host",
		" https://me:secret@host/a?secret":     " https://host/a",
		"/data/https:/me:secret@host/a?secret": "/data/https:/host/a",
		"file://me:secret@host/a":              "file://host/a",
		"file:///home/me@home":                 "file:///home/me@home",
		"hdfs:///me@home":                      "hdfs:///me@home",
		"ftp://me:secret@host/a":               "ftp://host/a",
	} {
		if got := Redact(location); got != want {
			t.Errorf("Redact(%q) = %q, want %q", location, got, want)
		}
	}
}

func TestBadLocationsAreExplained(t *testing.T) {
	for location, want := range map[string]string{
		"":                           "the location is empty",
		" s3://key:secret@bucket/a":  "open  s3://bucket/a: ",
		"gs://bucket/a":              `unknown scheme "gs"`,
		"s3://key:secret@bucket/a":   "s3://bucket/a: s3 takes its credentials from the environment",
		"s3:///a":                    "names no bucket",
		"http:///a":                  "not a valid URL",
		"http://me:se/cret@host/a?x": "http://host/a: not a valid URL",
	} {
		wantMessage(t, firstRead(t.Context(), location), want)
	}
}
