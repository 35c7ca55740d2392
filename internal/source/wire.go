package source

import (
	"bytes"
	"iter"

	"google.golang.org/protobuf/encoding/protowire"
)

// Decoding whole Nodes and Leases would be most of the work on a quiet seed, though little of them is ever looked at. So
// their protobuf is searched and cut first. Field numbers are those in the types' protobuf tags.

// fieldsOf yields each field of a protobuf message with its tag, up to the first that is malformed.
func fieldsOf(message []byte) iter.Seq2[protowire.Number, []byte] {
	return func(yield func(protowire.Number, []byte) bool) {
		for rest := message; len(rest) > 0; {
			number, _, size := protowire.ConsumeField(rest)
			if size < 0 || !yield(number, rest[:size]) {
				return
			}
			rest = rest[size:]
		}
	}
}

// field returns the value of the field of that number, or nil. A number comes as its varint.
func field(message []byte, number protowire.Number) []byte {
	for found, tagged := range fieldsOf(message) {
		if found == number {
			return valueOf(tagged)
		}
	}
	return nil
}

func valueOf(tagged []byte) []byte {
	_, kind, tagSize := protowire.ConsumeTag(tagged)
	value := tagged[tagSize:]
	if kind == protowire.BytesType {
		value, _ = protowire.ConsumeBytes(value)
	}
	return value
}

// A cut shortens a protobuf message in place, or returns nil to remove it. What it cannot parse it leaves for the decoder to refuse.
type cut func(message []byte) []byte

// fields has the cut for each field that gets one.
type fields [18]cut

func drop([]byte) []byte { return nil }

func without(cuts fields) cut {
	return func(rest []byte) []byte {
		kept := rest[:0]
		for len(rest) > 0 {
			number, kind, size := protowire.ConsumeField(rest)
			if size < 0 {
				return append(kept, rest...)
			}
			if int(number) >= len(cuts) || cuts[number] == nil || kind != protowire.BytesType {
				kept = append(kept, rest[:size]...)
			} else if value := cuts[number](valueOf(rest[:size])); value != nil {
				kept = protowire.AppendBytes(protowire.AppendTag(kept, number, kind), value)
			}
			rest = rest[size:]
		}
		return kept
	}
}

// Kubernetes' envelope is four magic bytes and a runtime.Unknown, whose second field is the object.
const envelopeMagic = "k8s\x00"

func openEnvelope(message []byte) []byte {
	return field(bytes.TrimPrefix(message, []byte(envelopeMagic)), 2)
}

func inEnvelope(object cut) cut {
	unknown := without(fields{2: object})
	return func(message []byte) []byte {
		if !bytes.HasPrefix(message, []byte(envelopeMagic)) {
			return message
		}
		return message[:len(envelopeMagic)+len(unknown(message[len(envelopeMagic):]))]
	}
}

// nameOf returns an encoded object's metadata.name.
func nameOf(object []byte) []byte {
	return field(field(object, 1), 1)
}
