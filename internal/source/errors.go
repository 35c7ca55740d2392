package source

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"syscall"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	utilnet "k8s.io/apimachinery/pkg/util/net"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/text"
)

var errNoName = errors.New("it has no name")

// addresses matches the pair of addresses in a network error, whose source port is new with every attempt.
var addresses = regexp.MustCompile(`\S+:\d+->\S+:\d+:? ?`)

// Explain words an error for a condition's message: the same fault gives the same text, so that it causes no writes.
// The result wraps the error.
func Explain(err error) error {
	var (
		done    *explained
		limit   *LimitError
		network net.Error
		dns     *net.DNSError
		cert    *tls.CertificateVerificationError
		request *url.Error
		message string
	)
	switch {
	case err == nil || errors.As(err, &done):
		return err
	case errors.As(err, &limit):
		message = limit.message
	case errors.As(err, &dns):
		message = fmt.Sprintf("the name %q does not resolve", dns.Name)
	case errors.Is(err, context.DeadlineExceeded), errors.As(err, &network) && network.Timeout():
		message = "no answer in time"
	case errors.Is(err, syscall.ECONNREFUSED):
		message = "connection refused"
	case utilnet.IsProbableEOF(err), utilnet.IsConnectionReset(err), utilnet.IsHTTP2ConnectionLost(err), errors.Is(err, syscall.EPIPE):
		message = "the connection was lost"
	case errors.As(err, &cert):
		message = "the server's certificate is not trusted"
	case apierrors.IsUnauthorized(err):
		message = "our credentials were not accepted"
	case errors.As(err, &request):
		message = request.Err.Error()
	default:
		message = err.Error()
	}
	return &explained{text.Line(addresses.ReplaceAllString(text.Clip(message, 1024), ""), 300), err}
}

type explained struct {
	message string
	cause   error
}

func (e *explained) Error() string { return e.message }
func (e *explained) Unwrap() error { return e.cause }

// Absent reports whether the object, or its whole kind, does not exist.
func Absent(err error) bool {
	return apierrors.IsNotFound(err) || meta.IsNoMatchError(err)
}

// Denied reports whether the error says that our credentials or our trust in the server are not, or no longer, right.
func Denied(err error) bool {
	var cert *tls.CertificateVerificationError
	return apierrors.IsUnauthorized(err) || apierrors.IsForbidden(err) || errors.As(err, &cert)
}

// LimitError says that a shoot holds more than we read. Trying again soon would only cost more.
type LimitError struct {
	message string
}

func (e *LimitError) Error() string { return e.message }

// PassedLimit makes the error a customcheck.Limit.
func (*LimitError) PassedLimit() {}
