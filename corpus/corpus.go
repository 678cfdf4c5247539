// Package corpus holds the project's own MIR files and loads those of users.
// It imports no other rwc package.
//
// The folders are stages of llc: legalized, banked, late (the end of SSA),
// unscheduled and allocated. The script "regenerate" builds them from src.
package corpus

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/hashicorp/go-multierror"
)

//go:embed *.mir */*.mir
var shipped embed.FS

// File is the text of a .mir file.
type File struct {
	Name, Text string
}

// Shipped returns the project's own files, with names such as "corpus/late/loops-gfx1100.mir".
func Shipped() []File {
	files, err := walk(shipped, "corpus")
	if err != nil {
		panic(err) // embedded files can always be read
	}
	return files
}

// Load reads the files named, and the .mir files anywhere under the folders
// named. Given no path, it returns the shipped corpus.
func Load(paths ...string) ([]File, error) {
	if len(paths) == 0 {
		return Shipped(), nil
	}
	var all []File
	var errs *multierror.Error
	for _, name := range paths {
		files, err := load(name)
		all, errs = append(all, files...), multierror.Append(errs, err)
	}
	return all, errs.ErrorOrNil()
}

func load(name string) ([]File, error) {
	if info, err := os.Stat(name); err != nil || !info.IsDir() {
		text, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		return []File{{name, string(text)}}, nil
	}
	files, err := walk(os.DirFS(name), name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return files, nil
}

func walk(folder fs.FS, prefix string) (files []File, err error) {
	err = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || path.Ext(name) != ".mir" {
			return err
		}
		text, err := fs.ReadFile(folder, name)
		files = append(files, File{filepath.Join(prefix, name), string(text)})
		return err
	})
	return files, err
}
