package web

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"html/template"
	"io"
	"time"

	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
)

// WriteShoot writes a shoot's page as one file, which has no script and no link and needs no network.
func WriteShoot(w io.Writer, d *query.Description, notes query.Notes) error {
	f := fileFrame(d.Now, query.Gaps{}, notes)
	return newPage("shoot", f, newShootView(f, d))(w)
}

// WriteTimeline is WriteShoot for a timeline, with all its rows.
func WriteTimeline(w io.Writer, t query.Timeline, notes query.Notes) error {
	f := fileFrame(t.Now, t.Gaps, notes)
	f.Title = titleFor("Timeline", t.Namespace)
	return newPage("timeline", f, newTimelineView(f.At, t, rowsPerPage))(w)
}

// WriteAvailability is WriteShoot for a month's availability, with all its rows.
func WriteAvailability(w io.Writer, a query.Availability, notes query.Notes) error {
	f := fileFrame(a.To, a.Gaps, notes)
	f.Title = titleFor("Availability", a.Namespace)
	return newPage("availability", f, newAvailabilityView(f.At, a))(w)
}

func fileFrame(now time.Time, gaps query.Gaps, notes query.Notes) *frame {
	// The policy names the style by its hash, so it must be the style as the page will have it.
	style := bytes.Map(visible, lo.Must(files.ReadFile("assets/style.css")))
	hash := sha256.Sum256(style)
	f := &frame{Now: now, Notes: notes, File: &file{
		Style: template.CSS(style), Made: time.Now(),
		Policy: "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(hash[:]) +
			"'; base-uri 'none'; form-action 'none'",
	}}
	f.alert(gaps.Unreachable, "unread", "Shoots from there are missing.")
	f.alert(gaps.Unchecked, "in doubt", "The verdicts from there may be out of date.")
	return f
}
