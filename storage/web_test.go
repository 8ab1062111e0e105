package storage

import (
	"bytes"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestWebReads(t *testing.T) {
	folder := t.TempDir()
	s := serve(t, http.FileServer(http.Dir(folder)).ServeHTTP)
	for name, size := range map[string]int{"empty": 0, "one": 1, "100% #1": 3 << 20} {
		data := randomBytes(1, size)
		check(t, os.WriteFile(filepath.Join(folder, name), data, 0o600))
		compareReads(t, Join(s.URL, name), data)
	}
}

func TestTheWebIsReadOnly(t *testing.T) {
	s := serve(t, sendContent)
	_, createErr := Create(t.Context(), s.URL+"/file")
	_, listErr := List(t.Context(), s.URL)
	for _, err := range []error{createErr, listErr, Remove(t.Context(), s.URL+"/file"), MakeFolder(t.Context(), s.URL)} {
		wantError(t, err, errors.ErrUnsupported)
	}
	wantRequests(t, s, 0)
}

func TestTheDateStandsInForATag(t *testing.T) {
	modified := func(second int64) reply {
		return func(w http.ResponseWriter, r *http.Request) {
			http.ServeContent(w, r, "", time.Unix(second, 0), bytes.NewReader(content))
		}
	}
	o := mustOpen(t, serve(t, inTurn(modified(1), modified(1), modified(2))).URL)
	for _, want := range []error{nil, nil, ErrChanged} {
		_, err := o.ReadAt(make([]byte, 10), 10)
		wantError(t, err, want)
	}
}

func TestAStreamOfUnknownLengthMustEndProperly(t *testing.T) {
	chunked := func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(content) }
	s := serve(t, inTurn(chunked, cutAfter(5000, chunked, hangUp)))
	wantContent(t, s.URL, content)
	_, err := ReadFile(t.Context(), s.URL)
	wantMessage(t, err, "broke off at byte 5000")
}

func TestCredentialsReachTheServerAndNoMessage(t *testing.T) {
	redirect := func(target string) reply {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", target)
			w.WriteHeader(http.StatusFound)
		}
	}
	for _, fault := range []reply{
		refuse(http.StatusForbidden), refuse(http.StatusBadGateway), hangUp, cutAfter(1, sendContent, hangUp),
		redirect("/file?sig=secret3"), redirect("/%zz?sig=secret3"),
	} {
		s := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if user, password, _ := r.BasicAuth(); user != "secret1" || password != "secret2" || r.FormValue("sig") != "secret3" || r.Referer() != "" {
				t.Errorf("the request is %v with %v", r.URL, r.Header)
			}
			fault(w, r)
		})
		location := strings.Replace(s.URL, "//", "//secret1:secret2@", 1) + "/file?sig=secret3"
		_, streamErr := ReadFile(t.Context(), location)
		_, createErr := Create(t.Context(), location)
		for _, err := range []error{firstRead(t.Context(), location), streamErr, createErr} {
			wantMessage(t, err, s.URL+"/file")
			if strings.Contains(err.Error(), "secret") {
				t.Errorf("a secret shows in: %v", err)
			}
		}
	}
}

func TestAPasswordFollowsARedirectOnlyWithinItsServer(t *testing.T) {
	sendPassword := func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		_, _ = w.Write([]byte(password))
	}
	other := serve(t, sendPassword)
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, "http://"+r.Host+"/file", http.StatusFound)
		case "/away":
			http.Redirect(w, r, other.URL, http.StatusFound)
		default:
			sendPassword(w, r)
		}
	})
	location := strings.Replace(s.URL, "//", "//me:secret@", 1)
	wantContent(t, location+"/away", nil)
	wantContent(t, location+"/moved", []byte("secret"))
}

func TestAWebURLMayBeTypedWithSpaces(t *testing.T) {
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write([]byte(r.URL.Path + "?" + r.FormValue("q")))
	})
	wantContent(t, Join(s.URL+"/a b/é+?q=c d", "e f"), []byte("/a b/é+/e f?c d"))
}
