package web

import (
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

var safetyHeaders = map[string]string{
	"Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
	"X-Frame-Options":              "DENY",
	"X-Content-Type-Options":       "nosniff",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Referrer-Policy":              "no-referrer",
	"Cache-Control":                "no-store",
}

// guard keeps other sites, which the same browser may have open, from reading the pages or embedding them.
func guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range safetyHeaders {
			w.Header().Set(name, value)
		}
		switch {
		case !IsLoopback((&url.URL{Host: r.Host}).Hostname()):
			// Any other name may be a stranger's, who has pointed it at this machine. The port is free, for a tunnel's sake.
			http.Error(w, "Open this page as localhost or 127.0.0.1.", http.StatusMisdirectedRequest)
		case r.Method != http.MethodGet && r.Method != http.MethodHead:
			w.Header().Set("Allow", "GET, HEAD")
			http.Error(w, "These pages change nothing.", http.StatusMethodNotAllowed)
		case isEmbedded(r):
			http.Error(w, "Another site may link to these pages, but not load them.", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// IsLoopback reports whether the host is localhost or a loopback address. It resolves no name.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return err == nil && address.IsLoopback() || strings.EqualFold(host, "localhost")
}

// isEmbedded counts another port of this machine as another site.
func isEmbedded(r *http.Request) bool {
	from := r.Header.Get("Sec-Fetch-Site")
	return (from == "cross-site" || from == "same-site") && r.Header.Get("Sec-Fetch-Dest") != "document"
}
