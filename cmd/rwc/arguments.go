package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// rulesAndCorpus sorts "[RULES...] [CORPUS...]" by what each path holds. A folder may be both.
func rulesAndCorpus(paths []string) (rules, corpus []string, err error) {
	for _, path := range paths {
		hasRules, hasMIR, err := holds(path)
		if err != nil {
			return nil, nil, err
		}
		if !hasRules && !hasMIR {
			return nil, nil, fmt.Errorf("%s: no .rules or .mir files in this folder", path)
		}
		if hasRules {
			rules = append(rules, path)
		}
		if hasMIR {
			corpus = append(corpus, path)
		}
	}
	return rules, corpus, nil
}

func holds(path string) (rules, mir bool, err error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		text, err := os.ReadFile(path)
		mir = filepath.Ext(path) == ".mir" || filepath.Ext(path) != ".rules" && strings.Contains(string(text), "\nbody:")
		return !mir, mir, err
	}
	err = fs.WalkDir(os.DirFS(path), ".", func(name string, _ fs.DirEntry, err error) error {
		rules, mir = rules || filepath.Ext(name) == ".rules", mir || filepath.Ext(name) == ".mir"
		return err
	})
	return rules, mir, err
}
