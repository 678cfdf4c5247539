package output

import (
	"cmp"
	"io"

	"github.com/natefinch/atomic"
)

// replace uses another library here, since renameio does not support Windows.
func replace(path string, produce func(io.Writer) error) error {
	reader, writer := io.Pipe()
	written := make(chan error)
	go func() {
		err := atomic.WriteFile(path, reader)
		reader.CloseWithError(err)
		written <- err
	}()
	err := produce(writer)
	writer.CloseWithError(err)
	return cmp.Or(err, <-written)
}
