// Package output writes a command's result whole or not at all.
package output

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
)

// Write gives path what produce writes, unless produce fails. An empty path or
// "-" means stdout.
func Write(path string, stdout io.Writer, produce func(io.Writer) error) error {
	if path == "" || path == "-" {
		return writeAfterwards(stdout, produce)
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return replace(path, produce)
	case !info.Mode().IsRegular():
		return writeDevice(path, produce)
	}
	// Replace what a link points to, not the link.
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return err
	}
	return replace(path, produce)
}

// writeDevice serves /dev/null and pipes, which must not be replaced.
func writeDevice(path string, produce func(io.Writer) error) error {
	if path == os.DevNull {
		return produce(io.Discard)
	}
	device, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer device.Close()
	return writeAfterwards(device, produce)
}

func writeAfterwards(w io.Writer, produce func(io.Writer) error) error {
	var held spool
	defer held.discard()
	if err := produce(&held); err != nil {
		return err
	}
	return held.copyTo(w)
}

// spoolMemory is how much is held in memory; the rest goes to a temporary file.
const spoolMemory = 4 << 20

type spool struct {
	start bytes.Buffer
	rest  *os.File
}

func (s *spool) Write(p []byte) (n int, err error) {
	if s.rest == nil && s.start.Len()+len(p) <= spoolMemory {
		return s.start.Write(p)
	}
	if s.rest == nil {
		if s.rest, err = os.CreateTemp("", "rwc-*"); err != nil {
			return 0, err
		}
		// Where an open file can be removed, a closed pipe or a kill then leaves nothing behind.
		os.Remove(s.rest.Name())
	}
	return s.rest.Write(p)
}

func (s *spool) copyTo(w io.Writer) error {
	if _, err := s.start.WriteTo(w); err != nil || s.rest == nil {
		return err
	}
	if _, err := s.rest.Seek(0, io.SeekStart); err != nil {
		return err
	}
	_, err := io.Copy(w, s.rest)
	return err
}

func (s *spool) discard() {
	if s.rest != nil {
		s.rest.Close()
		os.Remove(s.rest.Name())
	}
}
