package dump

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/document"
)

// eachJSONPiece is pieces for a stream of JSON objects. It calls add with each object or, for a list, with each group of its items
// between the list's own fields.
func eachJSONPiece(data []byte, add func(line int, piece []byte) error) error {
	line, counted := 1, 0
	lineAt := func(offset int) int {
		line, counted = line+lines(data[counted:offset]), offset
		return line
	}
	for decoder := json.NewDecoder(bytes.NewReader(data)); len(bytes.TrimSpace(data[decoder.InputOffset():])) > 0; {
		start := int(decoder.InputOffset())
		cuts, err := skipObject(decoder)
		end := int(decoder.InputOffset())
		switch {
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
			return document.ErrCutOff
		case err != nil:
			return fmt.Errorf("in or after line %d: %w", lineAt(end), err)
		case len(cuts) < 2:
			cuts = []int{start, end}
		}
		head, tail := data[start:cuts[0]], data[cuts[len(cuts)-1]:end]
		for i := range len(cuts) - 1 {
			items := bytes.TrimLeft(data[cuts[i]:cuts[i+1]], ", \t\r\n")
			if err := add(lineAt(cuts[i+1]-len(items)), slices.Concat(head, items, tail)); err != nil {
				return err
			}
		}
	}
	return nil
}

// skipObject reads past one object. If that has items, it returns the offsets before the first, and after each group of them.
func skipObject(decoder *json.Decoder) (cuts []int, _ error) {
	if token, err := decoder.Token(); err != nil {
		return nil, err
	} else if token != json.Delim('{') {
		return nil, errNoObject
	}
	for decoder.More() {
		key, err := decoder.Token()
		switch {
		case err != nil:
		case key == "items" && cuts == nil:
			cuts, err = skipItems(decoder)
		default:
			err = decoder.Decode(new(json.RawMessage))
		}
		if err != nil {
			return nil, err
		}
	}
	_, err := decoder.Token()
	return cuts, err
}

func skipItems(decoder *json.Decoder) (cuts []int, _ error) {
	if token, err := decoder.Token(); err != nil || token == nil {
		return nil, err
	} else if token != json.Delim('[') {
		return nil, errNoItems
	}
	cuts = []int{int(decoder.InputOffset())}
	for item := new(json.RawMessage); decoder.More(); {
		if err := decoder.Decode(item); err != nil {
			return nil, err
		}
		if end := int(decoder.InputOffset()); end-cuts[len(cuts)-1] > pieceBytes || !decoder.More() {
			cuts = append(cuts, end)
		}
	}
	_, err := decoder.Token()
	return cuts, err
}
