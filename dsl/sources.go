package dsl

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ShippedPrefix starts the name of every shipped file.
const ShippedPrefix = "rwc/"

// maxFileSize is far above any rules file that people write.
const maxFileSize = 16 << 20

// Sources say where rules come from.
type Sources struct {
	// Paths name files, of any extension, and folders, which are searched for
	// .rules files. With none, the shipped rules serve; see also NamesShipped.
	Paths []string
	// Shipped holds a folder for each pass. It may be nil.
	Shipped fs.FS
	// Precompiled, unless empty, is what Library.Precompile gave for the same target in this build of rwc.
	Precompiled string
	// Texts stand in for the files of those paths, which need not exist.
	Texts map[string]string
}

// location is a file on disk or among the shipped ones.
type location struct {
	name    string
	shipped bool
}

// identity is the same for every spelling of one path, seen from the working directory.
func (l location) identity(directory string) location {
	switch {
	case l.shipped:
	case filepath.IsAbs(l.name):
		l.name = filepath.Clean(l.name)
	default:
		l.name = filepath.Join(directory, l.name)
	}
	return l
}

// imported is the file that `import "name"` in l names.
func (l location) imported(name string) location {
	switch {
	case strings.HasPrefix(name, ShippedPrefix):
		return location{path.Clean(name), true}
	case l.shipped:
		return location{path.Join(path.Dir(l.name), name), true}
	case filepath.IsAbs(name):
		return location{name: name}
	}
	return location{name: filepath.Join(filepath.Dir(l.name), name)}
}

// filesOf lists the files that path stands for as a RULES argument.
func filesOf(path string) ([]string, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		if err == nil && slices.Contains([]string{".mir", ".ll", ".bc"}, filepath.Ext(path)) {
			err = fmt.Errorf("%s holds code, but stands where a .rules file or a folder of them belongs", path)
		}
		return []string{path}, err
	}
	names, err := rulesIn(os.DirFS(path))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("%s: no .rules files in this folder", path)
	}
	for i, name := range names {
		names[i] = filepath.Join(path, name)
	}
	return names, nil
}

// rulesIn skips hidden files and folders, where editors keep their copies.
func rulesIn(folder fs.FS) ([]string, error) {
	var names []string
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		hidden := name != "." && strings.HasPrefix(entry.Name(), ".")
		if hidden && entry.IsDir() {
			return fs.SkipDir
		}
		if !hidden && !entry.IsDir() && strings.EqualFold(path.Ext(name), ".rules") {
			names = append(names, name)
		}
		return nil
	})
	slices.Sort(names)
	return names, err
}

// NamesShipped reports whether path, as a RULES argument, stands for shipped
// files: it starts with ShippedPrefix, and nothing on disk has that name.
func NamesShipped(path string) bool {
	if !strings.HasPrefix(path, ShippedPrefix) {
		return false
	}
	_, err := os.Stat(path)
	return err != nil
}

// shippedAt lists the shipped file of that name, or those in that folder.
func (s *Sources) shippedAt(name string) ([]location, error) {
	names, err := rulesIn(s.Shipped)
	if err != nil {
		return nil, err
	}
	wanted := path.Clean(name) + "/"
	var found []location
	for _, name := range names {
		if name = ShippedPrefix + name; strings.HasPrefix(name+"/", wanted) {
			found = append(found, location{name, true})
		}
	}
	if found == nil {
		return nil, fmt.Errorf("%s: no such file or folder, on disk or among the shipped rules", name)
	}
	return found, nil
}

// shippedNames yields the name of every shipped file.
func (s *Sources) shippedNames() iter.Seq[string] {
	var all []location
	if s.Shipped != nil {
		all, _ = s.shippedAt(ShippedPrefix) // with none, there is nothing to suggest
	}
	return spellings(all, func(l location) string { return l.name })
}

// at lists the files that one RULES argument stands for.
func (s *Sources) at(path string) ([]location, error) {
	if _, held := s.Texts[path]; held {
		return []location{{name: path}}, nil
	}
	if s.Shipped != nil && NamesShipped(path) {
		return s.shippedAt(path)
	}
	names, err := filesOf(path)
	if first, rest, _ := strings.Cut(path, "/"); first == "rules" && s.Shipped != nil && errors.Is(err, fs.ErrNotExist) {
		if _, missing := s.shippedAt(ShippedPrefix + rest); missing == nil {
			err = fmt.Errorf("%w; outside rwc's source tree, the shipped rules are `%s%s`", err, ShippedPrefix, rest)
		}
	}
	found := make([]location, len(names))
	for i, name := range names {
		found[i].name = name
	}
	return found, err
}

func (s *Sources) list() ([]location, error) {
	if len(s.Paths) == 0 && s.Shipped != nil {
		return s.shippedAt(ShippedPrefix)
	}
	var all []location
	for _, path := range s.Paths {
		found, err := s.at(path)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

func (s *Sources) read(l location) (string, error) {
	if l.shipped {
		if s.Shipped == nil {
			return "", fs.ErrNotExist
		}
		text, err := fs.ReadFile(s.Shipped, strings.TrimPrefix(l.name, ShippedPrefix))
		return unsafe.String(unsafe.SliceData(text), len(text)), err // nothing else has this copy
	}
	if text, held := s.Texts[l.name]; held {
		return text, nil
	}
	return readFile(l.name)
}

func readFile(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	return readAll(path, f)
}

// readBuffers serve one file after another: fresh memory for each would be a
// tenth of the time that a small run takes.
var readBuffers = sync.Pool{New: func() any { return new(readBuffer) }}

type readBuffer struct {
	raw     bytes.Buffer
	decoded []byte
}

func readAll(path string, r io.Reader) (string, error) {
	buffer := readBuffers.Get().(*readBuffer)
	defer readBuffers.Put(buffer)
	buffer.raw.Reset()
	_, err := buffer.raw.ReadFrom(io.LimitReader(r, maxFileSize+1))
	if buffer.raw.Len() > maxFileSize {
		err = &fs.PathError{Op: "read", Path: path, Err: errors.New("a rules file may hold at most 16 MiB")}
	}
	if err != nil {
		return "", err
	}
	buffer.decoded, _, err = transform.Append(unicode.BOMOverride(transform.Nop), buffer.decoded[:0], buffer.raw.Bytes())
	return string(buffer.decoded), err
}
