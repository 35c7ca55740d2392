package dump

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/document"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/logs"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

const (
	logsDirectory = "logs"
	// savedLogBytes is how much of a file's end is read. As UTF-16 with CRLF, a log takes up to four times its size.
	savedLogBytes = 4 * logs.MaxBytes
	// markBytes has room for a byte-order mark, and is a whole number of UTF-16 units.
	markBytes = 4
)

// logPath returns where a log is saved, below the directory of its cluster's objects.
func logPath(namespace string, source snapshot.LogSource) string {
	file := source.Container + lo.Ternary(source.Previous, "-previous.log", ".log")
	return strings.Join([]string{logsDirectory, namespace, source.Pod, file}, "/")
}

// hasLogs reports whether the path is a directory with saved logs.
func hasLogs(path string) bool {
	info, err := os.Stat(filepath.Join(path, logsDirectory))
	return path != Stdin && err == nil && info.IsDir()
}

// ReadLog implements observe.LogReader. Of several LogDirectories, the first that has the log counts.
func (s *Store) ReadLog(_ context.Context, namespace string, source snapshot.LogSource) ([]byte, error) {
	path := logPath(namespace, source)
	if log, found := s.Logs[path]; found {
		return log, nil
	}
	// The names come from the saved objects, and must not lead out of the directory.
	if local, err := filepath.Localize(path); err == nil {
		for _, directory := range s.LogDirectories {
			if log, err := readEnd(filepath.Join(directory, local)); !errors.Is(err, fs.ErrNotExist) {
				return log, err
			}
		}
	}
	if s.Receipt != nil && s.Receipt.LogsError != "" {
		return nil, errors.New(s.Receipt.LogsError)
	}
	return nil, observe.ErrNoLog
}

// readEnd returns a file's last lines as UTF-8.
func readEnd(path string) ([]byte, error) {
	// Look before opening, which would wait for ever at a named pipe.
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, errors.New(path + " is not a regular file")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	skipped := max(0, info.Size()-markBytes-savedLogBytes) &^ 1
	log, err := io.ReadAll(io.MultiReader(io.NewSectionReader(file, 0, markBytes), io.NewSectionReader(file, markBytes+skipped, savedLogBytes+1)))
	if err != nil {
		return nil, err
	}
	log, err = document.AsUTF8(log)
	if !bytes.Contains(log, []byte("\n")) {
		log = bytes.ReplaceAll(log, []byte("\r"), []byte("\n"))
	}
	if _, whole, found := bytes.Cut(log, []byte("\n")); skipped > 0 && found && len(whole) > 0 {
		log = whole
	}
	return log, err
}

// ReadLog implements observe.LogReader. It records nothing.
func (r *Recorder) ReadLog(ctx context.Context, namespace string, source snapshot.LogSource) ([]byte, error) {
	if cluster, ok := r.cluster.(observe.LogReader); ok {
		return cluster.ReadLog(ctx, namespace, source)
	}
	return nil, observe.ErrNoLog
}

// AddLogs implements evidence.Sink. Of a log it saves only the lines that give its clues again, the most telling last.
func (r *Recorder) AddLogs(namespace string, read []snapshot.Log, unread error) {
	if unread != nil {
		r.Receipt.LogsError = unread.Error()
	}
	for _, log := range read {
		var lines []byte
		for _, clue := range slices.Backward(log.Clues) {
			lines = append(lines, clue.Saved+"\n"...)
		}
		if len(lines) > 0 {
			r.Logs[logPath(namespace, log.LogSource)] = lines
		}
	}
}
