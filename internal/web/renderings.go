package web

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"sync"
	"time"
)

// sharedFor is how long one rendering answers everyone who asks for its address.
const sharedFor = time.Second

// rendering is a page that is ready to be sent.
type rendering struct {
	status            int
	contentType, etag string
	body              []byte
}

func newRendering(status int, html []byte) rendering {
	return rendering{status: status, contentType: "text/html; charset=utf-8", etag: fmt.Sprintf(`"%x"`, sha256.Sum256(html)), body: html}
}

func (p rendering) serve(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", p.contentType)
	if p.status == http.StatusOK {
		if w.Header().Set("ETag", p.etag); r.Header.Get("If-None-Match") == p.etag {
			w.WriteHeader(http.StatusNotModified)
			return
		}
	}
	w.WriteHeader(p.status)
	_, _ = w.Write(p.body) // The reader has left.
}

// renderings lets many tabs share the work for one address.
type renderings struct {
	now    func() time.Time
	mutex  sync.Mutex
	recent map[string]shared
}

type shared struct {
	begun time.Time
	await func() rendering
}

func (r *renderings) get(address string, render func() rendering) rendering {
	r.mutex.Lock()
	// Only the wall clock goes on while a laptop sleeps.
	now := r.now().Round(0)
	maps.DeleteFunc(r.recent, func(_ string, s shared) bool { return now.Sub(s.begun).Abs() >= sharedFor })
	s, found := r.recent[address]
	if !found {
		s = shared{now, sync.OnceValue(render)}
		r.recent[address] = s
	}
	r.mutex.Unlock()
	return s.await()
}

func newRenderings(now func() time.Time) *renderings {
	return &renderings{now: now, recent: map[string]shared{}}
}
