package mir

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

// irValues finds the arguments and instructions of an LLVM IR function by name.
type irValues struct {
	arguments map[string]string
	body      string
	// Most values are numbered, in rising order, and need no map. Both hold
	// places in body, just after a name.
	numbered []numberedValue
	named    map[string]int
}

type numberedValue struct{ number, place int }

func readValues(parameters, body string) *irValues {
	v := &irValues{body: body, numbered: make([]numberedValue, 0, strings.Count(body, "\n"))}
	unnamed := 0
	for rest := parameters; strings.TrimSpace(rest) != ""; {
		end := unnestedIndex(rest, ",")
		text := strings.TrimSpace(rest[:end])
		rest = rest[min(end+1, len(rest)):]
		name := strconv.Itoa(unnamed)
		if i := strings.LastIndex(text, " %"); i >= 0 && irNameLength(text[i+2:]) == len(text)-i-2 {
			name = text[i+2:]
		}
		if name == strconv.Itoa(unnamed) {
			unnamed++
		}
		put(&v.arguments, name, text)
	}
	for at := 0; at < len(body); at += lineLength(body[at:]) {
		if at += indentation(body[at:]); !strings.HasPrefix(body[at:], "%") {
			continue
		}
		name := body[at+1:][:irNameLength(body[at+1:])]
		at += 1 + len(name)
		if number, ok := parseCount(name, math.MaxInt32); ok {
			v.numbered = append(v.numbered, numberedValue{number, at})
		} else {
			put(&v.named, name, at)
		}
	}
	return v
}

func (v *irValues) find(name string) (text string, isArgument bool) {
	if text, ok := v.arguments[name]; ok {
		return text, true
	}
	place, found := v.named[name]
	if number, ok := parseCount(name, math.MaxInt32); ok {
		var i int
		i, found = slices.BinarySearchFunc(v.numbered, number, func(v numberedValue, n int) int { return cmp.Compare(v.number, n) })
		if found {
			place = v.numbered[i].place
		}
	}
	if !found {
		return "", false
	}
	line := v.body[place:][:lineLength(v.body[place:])]
	return strings.TrimSpace(strings.TrimLeft(line, " =")), false
}
