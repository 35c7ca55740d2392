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

// hasLogsOrMetrics reports whether the path is a directory with either.
func hasLogsOrMetrics(path string) bool {
	logs, noLogs := os.Stat(filepath.Join(path, logsDirectory))
	_, noMetrics := os.Stat(filepath.Join(path, metricsFile))
	return path != Stdin && (noLogs == nil && logs.IsDir() || noMetrics == nil)
}

// ReadLog implements observe.LogReader. Of several Directories, the first that has the log counts.
func (s *Store) ReadLog(_ context.Context, namespace string, source snapshot.LogSource) ([]byte, error) {
	path := logPath(namespace, source)
	if log, found := s.Logs[path]; found {
		return log, nil
	}
	// The names come from the saved objects, and must not lead out of the directory.
	if local, err := filepath.Localize(path); err == nil {
		for _, directory := range s.Directories {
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

// openRegular looks before it opens, which would wait for ever at a named pipe.
func openRegular(path string) (_ *os.File, size int64, _ error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, err
	} else if !info.Mode().IsRegular() {
		return nil, 0, errors.New(path + " is not a regular file")
	}
	file, err := os.Open(path)
	return file, info.Size(), err
}

// readEnd returns a file's last lines as UTF-8.
func readEnd(path string) ([]byte, error) {
	file, size, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	skipped := max(0, size-markBytes-savedLogBytes) &^ 1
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
