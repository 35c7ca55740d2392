package shootclient

import (
	"context"
	"errors"
	"io"
	"math"
	"net/http"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

const (
	// maxAnswerBytes bounds one answer from a shoot. A page of real nodes is about a tenth of it.
	maxAnswerBytes = 32 << 20
	// maxAnswerWeight bounds an answer's weight: the memory that it is estimated to take once decoded. The API server's own
	// protobuf is exempt.
	maxAnswerWeight = 128 << 20
)

// boundedAnswers is a transport that fails an answer as soon as it exceeds a limit, before anything is decoded.
type boundedAnswers struct{ next http.RoundTripper }

func (b boundedAnswers) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := b.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	ctx, contentType := request.Context(), strings.ToLower(response.Header.Get("Content-Type"))
	answer := &boundedAnswer{ReadCloser: response.Body, ctx: ctx, weigh: worstWeight, maxWeight: maxAnswerWeight}
	switch {
	case ctx.Value(streamKey{}) != nil && response.StatusCode == http.StatusOK:
		// This is a log, the metrics or the stream of WatchNodes, which have limits of their own. Any other watch is limited as a single answer.
		return response, nil
	case strings.Contains(contentType, "yaml"):
		return nil, errors.Join(errors.New("the answer is in YAML, which was not asked for"), response.Body.Close())
	case strings.HasPrefix(contentType, runtime.ContentTypeJSON):
		answer.weigh = JSONWeight
	case strings.HasPrefix(contentType, runtime.ContentTypeProtobuf) && builtIn(request.URL.Path):
		answer.weigh, answer.maxWeight = protobufWeight, math.MaxInt
	}
	response.Body = answer
	return response, nil
}

var apiGroup = regexp.MustCompile(`/apis?/[^/]*`)

// builtIn reports whether the path is served by the API server itself. Any other path may lead to an owner's aggregated API
// server.
func builtIn(path string) bool {
	group := apiGroup.FindString(path)
	return group == "/api/v1" || group == "/apis/coordination.k8s.io"
}

type boundedAnswer struct {
	io.ReadCloser
	ctx           context.Context
	weigh         func([]byte) int
	maxWeight     int
	bytes, weight int
}

func (a *boundedAnswer) Read(buffer []byte) (int, error) {
	n, err := a.ReadCloser.Read(buffer)
	weight := a.weigh(buffer[:n])
	a.bytes, a.weight = a.bytes+n, a.weight+weight
	switch m, metered := a.ctx.Value(meterKey{}).(*Meter); {
	case a.bytes > maxAnswerBytes:
		return 0, snapshot.Limitf("the answer is larger than the limit of %d MiB", maxAnswerBytes>>20)
	case a.weight > a.maxWeight:
		return 0, snapshot.Limitf("the answer has so many fields that it would take more than the limit of %d MiB of memory", maxAnswerWeight>>20)
	case metered:
		if err := m.charge(a.ctx, n, weight); err != nil {
			return 0, err
		}
	}
	return n, err
}
