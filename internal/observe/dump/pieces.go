package dump

import (
	"bytes"
	"iter"
	"regexp"
	"slices"
)

// pieceBytes is how much of a large list is parsed at once.
const pieceBytes = 256 << 10

var (
	documentStart = regexp.MustCompile(`^---\s`)
	itemsKey      = regexp.MustCompile(`^items:\s*$`)
)

// pieces cuts YAML that is too large to be parsed at once into streams that hold the same objects, each with the number of
// its first line.
//
// apimachinery's YAMLReader cuts only between documents, and kubectl prints a list as one. Parsed at once, a list of 30 MiB
// takes five times the memory. BenchmarkYAMLList compares the two.
func pieces(data []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		line := 1
		for document := range cutBefore(data, 0, documentStart.Match) {
			head, items, tail := aroundItems(document)
			if len(document) <= pieceBytes || len(items) == 0 || len(head)+len(tail) > pieceBytes {
				if !yield(line, document) {
					return
				}
				line += lines(document)
				continue
			}
			// Each group of items gets the list's own lines before and after the items, so that it is validated as the whole list
			// would be.
			line += lines(head)
			dash := items[:bytes.IndexByte(items, '-')+1]
			for run := range cutBefore(items, pieceBytes, func(line []byte) bool { return bytes.HasPrefix(line, dash) }) {
				if !yield(line, slices.Concat(head, run, tail)) {
					return
				}
				line += lines(run)
			}
			line += lines(tail)
		}
	}
}

// cutBefore cuts text before the lines that match, into parts of more than the given size. The last may be smaller.
func cutBefore(text []byte, size int, matches func(line []byte) bool) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		start, end := 0, 0
		for line := range bytes.Lines(text) {
			if end-start > size && matches(line) {
				if !yield(text[start:end]) {
					return
				}
				start = end
			}
			end += len(line)
		}
		yield(text[start:])
	}
}

// aroundItems finds the entries under a document's "items:", as kubectl prints them. items is empty if there are none.
func aroundItems(document []byte) (head, items, tail []byte) {
	start, end := 0, 0
	for line := range bytes.Lines(document) {
		if start > 0 && !bytes.ContainsAny(line[:1], "- #\r\n") {
			break
		}
		if end += len(line); start == 0 && itemsKey.Match(line) {
			start = end
		}
	}
	if start == 0 || !bytes.HasPrefix(bytes.TrimLeft(document[start:end], " "), []byte("-")) {
		return document, nil, nil
	}
	return document[:start], document[start:end], document[end:]
}

func lines(text []byte) int {
	return bytes.Count(text, []byte("\n"))
}
