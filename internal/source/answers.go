package source

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"

	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/runtime"
)

const (
	// maxAnswerBytes bounds one answer from a shoot. A page of real nodes is about a tenth of it.
	maxAnswerBytes = 32 << 20
	// maxAnswerWeight bounds one answer in JSON, once decoded.
	maxAnswerWeight = 128 << 20
	// watchBytesPerSecond bounds the time that one watch can make us spend on decoding. 5,000 nodes send a tenth of it.
	watchBytesPerSecond = 4 << 20
)

// boundedAnswers stops an answer that passes a limit while it is still bytes.
type boundedAnswers struct{ next http.RoundTripper }

func (b boundedAnswers) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := b.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	ctx, protobuf := request.Context(), strings.HasPrefix(response.Header.Get("Content-Type"), runtime.ContentTypeProtobuf)
	if protobuf && response.StatusCode == http.StatusOK && request.URL.Query().Get("watch") == "true" {
		// client-go bounds each event of such a stream. It reads one in JSON whole, so that counts as a single answer.
		response.Body = &pacedStream{ReadCloser: response.Body, ctx: ctx, pace: rate.NewLimiter(watchBytesPerSecond, maxAnswerBytes)}
	} else {
		response.Body = &boundedAnswer{ReadCloser: response.Body, ctx: ctx, protobuf: protobuf}
	}
	return response, nil
}

type boundedAnswer struct {
	io.ReadCloser
	ctx           context.Context
	protobuf      bool
	bytes, weight int
}

func (a *boundedAnswer) Read(buffer []byte) (int, error) {
	n, err := a.ReadCloser.Read(buffer)
	weigh := jsonWeight
	if a.protobuf {
		weigh = protobufWeight
	}
	weight := weigh(buffer[:n])
	a.bytes, a.weight = a.bytes+n, a.weight+weight
	switch m, metered := a.ctx.Value(meterKey{}).(*meter); {
	case a.bytes > maxAnswerBytes:
		return 0, &LimitError{fmt.Sprintf("the answer is larger than the limit of %d MiB", maxAnswerBytes>>20)}
	case a.weight > maxAnswerWeight && !a.protobuf:
		return 0, &LimitError{fmt.Sprintf("the answer has so many fields that it would take more than the limit of %d MiB of memory", maxAnswerWeight>>20)}
	case metered:
		if err := m.charge(a.ctx, n, weight); err != nil {
			return 0, err
		}
	}
	return n, err
}

type pacedStream struct {
	io.ReadCloser
	ctx  context.Context
	pace *rate.Limiter
}

func (s *pacedStream) Read(buffer []byte) (int, error) {
	n, err := s.ReadCloser.Read(buffer[:min(len(buffer), maxAnswerBytes)])
	if err == nil {
		err = s.pace.WaitN(s.ctx, n)
	}
	return n, err
}
