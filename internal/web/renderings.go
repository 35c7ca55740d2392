package web

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"sync"
	"time"
)

// A rendering answers everyone who asks for its address for sharedFor, or for four times as long as it took, up to sharedAtMost.
// So a costly view that is left open does not keep a core busy.
const (
	sharedFor    = time.Second
	sharedAtMost = 5 * time.Second
)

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
	recent map[string]*shared
}

type shared struct {
	// until is zero while it is being rendered.
	until time.Time
	await func() rendering
}

func (r *renderings) get(address string, render func() rendering) rendering {
	r.mutex.Lock()
	// Only the wall clock goes on while a laptop sleeps, and it may also be set back.
	now := r.now().Round(0)
	maps.DeleteFunc(r.recent, func(_ string, s *shared) bool {
		return !s.until.IsZero() && (!now.Before(s.until) || s.until.Sub(now) > sharedAtMost)
	})
	s := r.recent[address]
	if s == nil {
		s = &shared{}
		s.await, r.recent[address] = sync.OnceValue(func() rendering {
			defer func() {
				r.mutex.Lock()
				defer r.mutex.Unlock()
				s.until = now.Add(min(max(4*r.now().Sub(now), sharedFor), sharedAtMost))
			}()
			return render()
		}), s
	}
	r.mutex.Unlock()
	return s.await()
}

func newRenderings(now func() time.Time) *renderings {
	return &renderings{now: now, recent: map[string]*shared{}}
}
