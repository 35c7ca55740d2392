package landscape

import (
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"k8s.io/klog/v2"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
)

// The controllers that run in process log through globals, which can be set only once. They write to the file of the
// landscape that was started last.
var (
	controllerLog logFile
	setLoggers    = sync.OnceFunc(func() {
		log := zap.New(zap.WriteTo(&controllerLog), zap.ConsoleEncoder())
		logf.SetLogger(log)
		klog.SetLogger(log)
	})
)

type logFile struct{ atomic.Pointer[os.File] }

// Write drops what comes after the landscape has stopped. An error would be printed on the terminal.
func (f *logFile) Write(line []byte) (int, error) {
	_, _ = f.Load().Write(line)
	return len(line), nil
}

func logTo(dir string) (closeLog func() error, err error) {
	file, err := os.Create(filepath.Join(dir, "controllers.log"))
	if err != nil {
		return nil, err
	}
	controllerLog.Store(file)
	setLoggers()
	return sync.OnceValue(file.Close), nil
}
