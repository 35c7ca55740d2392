package shootclient

import (
	"bytes"
	"iter"

	"google.golang.org/protobuf/encoding/protowire"
)

// Decoding whole Nodes and Leases would be most of the work on a quiet seed, though we use little of them. So their
// protobuf is searched, and shortened, before it is decoded. For 100 nodes, the typed client takes 1.7 times the CPU time
// for a list and 4.7 times for a watch, and allocates 6 to 340 times as much. BenchmarkReading compares the two.

// These are the field numbers in the protobuf tags of Kubernetes' Go types, each named after its type and field.
const (
	unknownRaw       = 2 // runtime.Unknown, the envelope around every object
	watchEventType   = 1
	watchEventObject = 2
	rawExtensionRaw  = 1
	listItems        = 2

	objectMetadata = 1
	objectSpec     = 2
	objectStatus   = 3

	metadataName            = 1
	metadataResourceVersion = 6
	metadataManagedFields   = 17

	leaseHolderIdentity  = 1
	leaseDurationSeconds = 2
	leaseRenewTime       = 4

	nodeCapacity        = 1
	nodeAllocatable     = 2
	nodeConditions      = 4
	nodeAddresses       = 5
	nodeImages          = 8
	nodeVolumesInUse    = 9
	nodeVolumesAttached = 10
	nodeRuntimeHandlers = 12

	conditionLastHeartbeatTime = 3
)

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

// field returns the value of the protobuf field with the given number, or nil. An integer is returned as its varint bytes.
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

// fields has a cut for each field number that gets one. It is an array because a map would be slower.
type fields [metadataManagedFields + 1]cut

func drop([]byte) []byte { return nil }

// without returns a function that shortens or removes the protobuf fields listed in cuts, and copies all other fields unchanged.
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

// Kubernetes' envelope is four magic bytes and a runtime.Unknown, which holds the object.
const envelopeMagic = "k8s\x00"

func openEnvelope(message []byte) []byte {
	return field(bytes.TrimPrefix(message, []byte(envelopeMagic)), unknownRaw)
}

func inEnvelope(object cut) cut {
	unknown := without(fields{unknownRaw: object})
	return func(message []byte) []byte {
		if !bytes.HasPrefix(message, []byte(envelopeMagic)) {
			return message
		}
		return message[:len(envelopeMagic)+len(unknown(message[len(envelopeMagic):]))]
	}
}

// nameOf returns an encoded object's metadata.name.
func nameOf(object []byte) []byte {
	return field(field(object, objectMetadata), metadataName)
}
