package notifytest

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"sync"
	"testing"
	"time"
	"unicode/utf8"
)

// RoutingKey is the one key that a PagerDuty knows.
const RoutingKey = "0123456789abcdef0123456789abcdef"

const pagerDutyMaxBytes = 512_000

var routingKeyForm = regexp.MustCompile(`^[[:alnum:]]{32}$`)

// Event is an alert event of PagerDuty's Events API v2.
type Event struct {
	RoutingKey string `json:"routing_key"`
	Action     string `json:"event_action"`
	DedupKey   string `json:"dedup_key"`
	Payload    struct {
		Summary, Source, Severity, Component, Group, Class string
		Timestamp                                          time.Time
		Details                                            map[string]any `json:"custom_details"`
	}
	Links []struct{ Href, Text string }
}

// An Incident is what the first trigger of a key opens.
type Incident struct {
	Key      string
	Triggers []Event
	Resolved bool
}

// PagerDuty is a mock of the Events API v2. It refuses what that API's documentation rules out, and keeps incidents.
type PagerDuty struct {
	// URL is the address without the path /v2/enqueue.
	URL string

	mutex     sync.Mutex
	events    []Event
	incidents []Incident
}

// NewPagerDuty starts a PagerDuty that runs until the test ends.
func NewPagerDuty(t testing.TB) *PagerDuty {
	p, mux := &PagerDuty{}, http.NewServeMux()
	mux.HandleFunc("POST /v2/enqueue", p.enqueue)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	p.URL = server.URL
	return p
}

func (p *PagerDuty) enqueue(w http.ResponseWriter, request *http.Request) {
	var event Event
	body, err := io.ReadAll(http.MaxBytesReader(w, request.Body, pagerDutyMaxBytes))
	if err == nil {
		err = json.Unmarshal(body, &event)
	}
	faults := event.faults()
	if err != nil {
		faults = []string{"the payload is too large or malformed: " + err.Error()}
	}
	switch {
	case len(faults) > 0:
		w.WriteHeader(http.StatusBadRequest)
		_ = json.NewEncoder(w).Encode(map[string]any{"status": "invalid event", "message": "Event object is invalid", "errors": faults})
	case event.RoutingKey != RoutingKey:
		http.Error(w, "Invalid routing key", http.StatusBadRequest)
	default:
		p.apply(event)
		w.WriteHeader(http.StatusAccepted)
	}
}

func (e Event) faults() (faults []string) {
	need := func(holds bool, fault string) {
		if !holds {
			faults = append(faults, fault)
		}
	}
	need(routingKeyForm.MatchString(e.RoutingKey), "'routing_key' must be 32 letters and digits")
	need(slices.Contains([]string{"trigger", "acknowledge", "resolve"}, e.Action), "'event_action' is unknown")
	need(utf8.RuneCountInString(e.DedupKey) <= 255, "'dedup_key' is too long")
	if e.Action != "trigger" {
		need(e.DedupKey != "", "'dedup_key' is missing")
		return faults
	}
	need(e.Payload.Summary != "" && utf8.RuneCountInString(e.Payload.Summary) <= 1024, "'payload.summary' is missing or too long")
	need(e.Payload.Source != "", "'payload.source' is missing")
	need(slices.Contains([]string{"critical", "error", "warning", "info"}, e.Payload.Severity), "'payload.severity' is unknown")
	for _, link := range e.Links {
		need(link.Href != "", "one of 'links' has no href")
	}
	return faults
}

func (p *PagerDuty) apply(event Event) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.events = append(p.events, event)
	open := slices.IndexFunc(p.incidents, func(i Incident) bool { return i.Key != "" && i.Key == event.DedupKey && !i.Resolved })
	switch {
	case event.Action == "trigger" && open < 0:
		p.incidents = append(p.incidents, Incident{Key: event.DedupKey, Triggers: []Event{event}})
	case event.Action == "trigger":
		p.incidents[open].Triggers = append(p.incidents[open].Triggers, event)
	case event.Action == "resolve" && open >= 0:
		p.incidents[open].Resolved = true
	}
}

// Events returns the events that were accepted, also those that changed nothing.
func (p *PagerDuty) Events() []Event {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return slices.Clone(p.events)
}

// Incidents returns all incidents, the oldest first.
func (p *PagerDuty) Incidents() []Incident {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return slices.Clone(p.incidents)
}
