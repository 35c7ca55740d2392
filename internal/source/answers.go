package source

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
)

const (
	// maxAnswerBytes bounds one answer from a shoot. A page of real nodes is about a tenth of it.
	maxAnswerBytes = 32 << 20
	// maxAnswerWeight bounds one answer in JSON, once decoded.
	maxAnswerWeight = 128 << 20
)

// boundedAnswers stops an answer that passes a limit while it is still bytes.
type boundedAnswers struct{ next http.RoundTripper }

func (b boundedAnswers) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := b.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	// WatchNodes bounds each event of its stream. Any other watch counts as a single answer.
	if ctx := request.Context(); ctx.Value(streamKey{}) == nil || response.StatusCode != http.StatusOK {
		protobuf := strings.HasPrefix(response.Header.Get("Content-Type"), runtime.ContentTypeProtobuf)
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
