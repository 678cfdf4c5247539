//go:build !windows

package output

import (
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
)

func replace(path string, produce func(io.Writer) error) (err error) {
	folder, name := filepath.Split(path)
	defer func() {
		// The user knows nothing of the temporary file.
		if failure, ok := errors.AsType[*fs.PathError](err); ok && strings.HasPrefix(filepath.Base(failure.Path), "."+name) {
			failure.Path = path
		}
	}()
	file, err := renameio.NewPendingFile(path,
		renameio.WithTempDir(filepath.Clean(folder)), renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	if err != nil {
		return err
	}
	defer file.Cleanup()
	if err := produce(file); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}
